# Each benchmark is a folder that defines the target bench-NAME; `./dev bench NAME` builds and runs it.
if(NOT ORDO_SANITIZE)
  ordo_add_folders(stress/bench/jobs stress/bench/raster stress/bench/checker stress/bench/audit)
endif()

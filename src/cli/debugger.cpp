// Hands a replay to GDB.
#include "cli/debugger.h"

#include "instrument/driver/files.h"
#include "instrument/driver/process.h"
#include "instrument/driver/toolchain.h"

namespace ordo::cli {

void debug(const std::vector<std::string>& arguments, const std::vector<std::filesystem::path>& user_files) {
  // The script reads the list of files from beside itself, so that no path has to be quoted for GDB.
  const driver::TemporaryFolder folder;
  std::string list;
  for (const std::filesystem::path& file : user_files) list += file.native() + '\0';
  driver::write_file(folder.path() / "user_files", list);
  std::filesystem::copy_file(driver::resources() / "stop_in_user_frame.py", folder.path() / "script.py");

  driver::Command command{driver::find_program("gdb"), "--quiet", "-x", folder.path() / "script.py", "-ex", "run"};
  command.insert(command.end(), {"--args", driver::own_executable()});
  command.insert(command.end(), arguments.begin(), arguments.end());
  driver::run_attached(command);
}

}  // namespace ordo::cli

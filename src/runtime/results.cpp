#include "runtime/results.h"

#include <algorithm>
#include <cereal/archives/binary.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

namespace ordo {

// The bindings make it an error to add a field and forget it here.
#define ORDO_FIELDS(Type, ...)                    \
  template <class Archive>                        \
  void serialize(Archive& archive, Type& value) { \
    auto& [__VA_ARGS__] = value;                  \
    archive(__VA_ARGS__);                         \
  }

ORDO_FIELDS(Position, file, line, column)
ORDO_FIELDS(Frame, position, function)
ORDO_FIELDS(Site, position, operation, order)
ORDO_FIELDS(ReachedSite, site, variable, shared)
ORDO_FIELDS(TraceEvent, thread, frames, action, variable, read, written, note, order, reads_from, synchronizes_with,
            culprit)
ORDO_FIELDS(Failure, kind, message, detail, frames, threads, trace, notes, output, token)
ORDO_FIELDS(LoadBufferingPair, read, write, token)
ORDO_FIELDS(Result, verdict, executions, abandoned, seconds, failure, reason, reason_frames, fixed_inputs, outputs,
            sites, unreached, load_buffering, needs_dependencies)

namespace runtime {

namespace {

template <class T>
void unite(std::vector<T>& total, std::vector<T>& part, auto key) {
  total.insert(total.end(), std::make_move_iterator(part.begin()), std::make_move_iterator(part.end()));
  std::ranges::sort(total, {}, key);
  total.erase(std::ranges::unique(total, {}, key).begin(), total.end());
}

void unite_sites(std::vector<ReachedSite>& total, const std::vector<ReachedSite>& part) {
  for (const ReachedSite& site : part) {
    const auto place = std::ranges::lower_bound(total, site.site, {}, &ReachedSite::site);
    if (place == total.end() || place->site != site.site) {
      total.insert(place, site);
      continue;
    }
    place->shared |= site.shared;
    if (place->variable.empty()) place->variable = site.variable;
  }
}

}  // namespace

std::string encode(const Result& result) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(result);
  return bytes.str();
}

Result decode(const std::string& bytes) {
  std::istringstream stream(bytes);
  Result result;
  cereal::BinaryInputArchive{stream}(result);
  return result;
}

void merge(Result& total, Result part) {
  if (part.verdict > total.verdict ||
      (part.verdict == total.verdict && !total.failure && total.reason_frames.empty())) {
    total.verdict = part.verdict;
    total.failure = std::move(part.failure);
    total.reason = std::move(part.reason);
    total.reason_frames = std::move(part.reason_frames);
    total.needs_dependencies = part.needs_dependencies;
  }
  unite(total.fixed_inputs, part.fixed_inputs, std::identity());
  unite(total.outputs, part.outputs, std::identity());
  unite(total.load_buffering, part.load_buffering,
        [](const LoadBufferingPair& pair) { return std::tie(pair.read, pair.write); });
  unite_sites(total.sites, part.sites);
  unite(total.unreached, part.unreached, std::identity());
  std::erase_if(total.unreached, [&](const Position& position) {
    return std::ranges::binary_search(total.sites, position, {},
                                      [](const ReachedSite& site) -> const Position& { return site.site.position; });
  });
}

}  // namespace runtime

}  // namespace ordo

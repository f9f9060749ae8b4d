// The vector types of the kernels. It has no include guard: Highway includes a kernel once per instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ordo::raster::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, 8> floats;
inline constexpr hn::RebindToSigned<decltype(floats)> ints;
inline constexpr int lanes = hn::MaxLanes(floats);
using Floats = hn::Vec<decltype(floats)>;
using Ints = hn::Vec<decltype(ints)>;

}  // namespace ordo::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

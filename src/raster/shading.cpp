// Interpolation, bilinear textures and Blinn-Phong lighting. Highway compiles this once per instruction set.
//
// A span splits into runs that show one model. Each step below is a short loop over a whole run, so vectors stay full
// however small the triangles are. Lanes past the end of a run compute harmless values that the next run overwrites.
#include "raster/shading.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "raster/shading.cpp"
#include <hwy/foreach_target.h>

#include "raster/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace ordo::raster::HWY_NAMESPACE {
namespace {

constexpr hn::Full128<float> quad;

HWY_INLINE Floats all(float value) { return hn::Set(floats, value); }

struct Triple {
  Floats x, y, z;
};

HWY_INLINE Triple all(const glm::vec3& v) { return {all(v.x), all(v.y), all(v.z)}; }
HWY_INLINE Triple scale(const Triple& a, Floats s) { return {a.x * s, a.y * s, a.z * s}; }
HWY_INLINE Triple times(const Triple& a, const Triple& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
HWY_INLINE Triple add_scaled(const Triple& a, const Triple& b, Floats s) {
  return {hn::MulAdd(b.x, s, a.x), hn::MulAdd(b.y, s, a.y), hn::MulAdd(b.z, s, a.z)};
}
HWY_INLINE Floats dot(const Triple& a, const Triple& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, a.z * b.z));
}

// One Newton step: a high shininess would magnify the estimate's error into visible bands.
HWY_INLINE Floats inverse_sqrt(Floats x) {
  const Floats estimate = hn::ApproximateReciprocalSqrt(x);
  return estimate * hn::NegMulAdd(x * all(0.5F), estimate * estimate, all(1.5F));
}

// NaN becomes 0.
HWY_INLINE Floats saturate(Floats x) { return hn::Min(hn::IfThenElseZero(x > all(0), x), all(1)); }

// For 0 < base <= 1 and a result above 2^-126: 2^(exponent * log2(base)), from two series.
HWY_INLINE Floats power(Floats base, Floats exponent) {
  constexpr int mantissa_bits = 23;
  constexpr std::int32_t sqrt_half_bits = 0x3F3504F3;
  const Ints octave = hn::ShiftRight<mantissa_bits>(hn::BitCast(ints, base) - hn::Set(ints, sqrt_half_bits));
  const Floats near_one = hn::BitCast(floats, hn::BitCast(ints, base) - hn::ShiftLeft<mantissa_bits>(octave));
  const Floats t = (near_one - all(1)) / (near_one + all(1));
  const Floats log = hn::MulAdd(t, hn::MulAdd(t * t, all(0.979F), all(2.88539F)), hn::ConvertTo(floats, octave));

  const Floats product = log * exponent;
  const Ints whole = hn::NearestInt(product);
  const Floats f = product - hn::ConvertTo(floats, whole);
  const Floats series =
      hn::MulAdd(hn::MulAdd(hn::MulAdd(f, all(0.0559F), all(0.2426F)), f, all(0.69312F)), f, all(0.99995F));
  return hn::BitCast(floats, hn::BitCast(ints, series) + hn::ShiftLeft<mantissa_bits>(whole));
}

struct Run {
  static constexpr int max_vectors = tile_side / lanes;

  int vectors;
  // The first and last four floats of each pixel's Surface, times its nearness.
  HWY_ALIGN float low[tile_side + lanes][4];
  HWY_ALIGN float high[tile_side + lanes][4];
  HWY_ALIGN float nearness[tile_side + lanes];
  Triple normal[max_vectors], position[max_vectors], to_eye[max_vectors], albedo[max_vectors];
  Floats u[max_vectors], v[max_vectors];
  Triple diffuse[max_vectors], specular[max_vectors];
};

// Four floats of a Surface, times nearness, along one row of a triangle.
struct Ramp {
  HWY_INLINE Ramp(const Triangle& triangle, const Gradients& gradients, int first_float, int y) {
    static_assert(sizeof(Surface) == 8 * sizeof(float));
    hn::Vec128<float> at[3];
    for (int i = 0; i < 3; ++i) {
      at[i] = hn::LoadU(quad, reinterpret_cast<const float*>(triangle.surfaces[i]) + first_float) *
              hn::Set(quad, triangle.corners[i].nearness);
    }
    const auto to_1 = at[1] - at[0], to_2 = at[2] - at[0];
    slope = hn::MulAdd(to_1, hn::Set(quad, gradients.x1), to_2 * hn::Set(quad, gradients.x2));
    const auto slope_y = hn::MulAdd(to_1, hn::Set(quad, gradients.y1), to_2 * hn::Set(quad, gradients.y2));
    start = hn::MulAdd(slope_y, hn::Set(quad, gradients.offset_y(y)), at[0]);
  }

  hn::Vec128<float> start, slope;
};

// Takes pixels from `begin` for as long as they show `model`, and returns where that ends.
int interpolate(const ShadingInputs& inputs, const PixelSpan& span, int begin, std::uint32_t model, Run& run) {
  int end = begin;
  while (end < span.size && span.ids[end] != no_triangle) {
    const TriangleId id = span.ids[end];
    const Triangle& triangle = inputs.triangle(id);
    if (triangle.model != model) break;
    const Gradients gradients(triangle.corners);
    const Ramp low(triangle, gradients, 0, span.y), high(triangle, gradients, 4, span.y);
    auto offset = hn::Set(quad, gradients.offset_x(span.x + end));
    do {
      hn::Store(hn::MulAdd(low.slope, offset, low.start), quad, run.low[end - begin]);
      hn::Store(hn::MulAdd(high.slope, offset, high.start), quad, run.high[end - begin]);
      run.nearness[end - begin] = span.nearness[end];
      offset += hn::Set(quad, 1);
    } while (++end < span.size && span.ids[end] == id);
  }
  const int size = end - begin;
  std::memset(run.low[size], 0, sizeof run.low[0] * lanes);
  std::memset(run.high[size], 0, sizeof run.high[0] * lanes);
  hn::StoreU(all(1), floats, &run.nearness[size]);
  run.vectors = (size + lanes - 1) / lanes;
  return end;
}

// Divides by nearness, which makes the interpolation perspective-correct, and moves to view space.
void place(const ShadingInputs& inputs, const glm::mat3& normal_to_view, int x, int y, Run& run) {
  const glm::vec2 first = glm::vec2(x, y) + 0.5F - 0.5F * inputs.frame_size;
  const Floats per_pixel = all(1 / inputs.focal_length);
  for (int i = 0; i < run.vectors; ++i) {
    Triple normal, color;
    Floats u, v;
    hn::LoadInterleaved4(floats, run.low[i * lanes], normal.x, normal.y, normal.z, color.x);
    hn::LoadInterleaved4(floats, run.high[i * lanes], color.y, color.z, u, v);
    const Floats distance = all(1) / hn::Load(floats, &run.nearness[i * lanes]);
    run.albedo[i] = scale(color, distance);
    run.u[i] = u * distance;
    run.v[i] = v * distance;

    normal = scale(normal, distance);
    normal = add_scaled(add_scaled(scale(all(normal_to_view[0]), normal.x), all(normal_to_view[1]), normal.y),
                        all(normal_to_view[2]), normal.z);
    run.normal[i] = scale(normal, inverse_sqrt(dot(normal, normal)));

    const Floats column = hn::Iota(floats, 0) + all(first.x + static_cast<float>(i * lanes));
    const Triple ray{column * per_pixel, all(first.y) * per_pixel, all(-1)};
    run.position[i] = scale(ray, distance);
    run.to_eye[i] = scale(ray, hn::Neg(inverse_sqrt(dot(ray, ray))));
    run.diffuse[i] = all(inputs.scene->ambient);
    run.specular[i] = {all(0), all(0), all(0)};
  }
}

// The first of the two texels around a coordinate, counting the border, and the share of the second.
struct TexelPair {
  HWY_INLINE TexelPair(Floats coordinate, int size) {
    const Floats texels = hn::MulAdd(saturate(coordinate - hn::Floor(coordinate)), all(size), all(0.5F));
    first = hn::ConvertTo(ints, texels);
    share = texels - hn::ConvertTo(floats, first);
  }

  Ints first;
  Floats share;
};

template <int shift>
HWY_INLINE Floats filter_channel(const Ints (&texels)[4], const Floats (&weights)[4]) {
  Floats sum = all(0);
  for (int i = 0; i < 4; ++i) {
    const Ints channel = hn::ShiftRight<shift>(texels[i]) & hn::Set(ints, 0xFF);
    sum = hn::MulAdd(hn::ConvertTo(floats, channel), weights[i], sum);
  }
  return sum;
}

void apply_texture(const Texture& texture, Run& run) {
  HWY_ALIGN std::int32_t indices[tile_side], below[tile_side][2], above[tile_side][2];
  Floats x_shares[Run::max_vectors], y_shares[Run::max_vectors];
  for (int i = 0; i < run.vectors; ++i) {
    const TexelPair x(run.u[i], texture.width()), y(run.v[i], texture.height());
    hn::Store(y.first * hn::Set(ints, texture.stride()) + x.first, ints, &indices[i * lanes]);
    x_shares[i] = x.share;
    y_shares[i] = y.share;
  }
  // Two plain loads a pixel are faster than four gathers a vector.
  for (int pixel = 0; pixel < run.vectors * lanes; ++pixel) {
    const std::uint32_t* first = texture.bordered_texels() + indices[pixel];
    std::memcpy(below[pixel], first, sizeof below[0]);
    std::memcpy(above[pixel], first + texture.stride(), sizeof above[0]);
  }
  for (int i = 0; i < run.vectors; ++i) {
    Ints texels[4];
    hn::LoadInterleaved2(ints, below[i * lanes], texels[0], texels[1]);
    hn::LoadInterleaved2(ints, above[i * lanes], texels[2], texels[3]);
    const Floats upper = y_shares[i] * all(1.0F / 255), lower = all(1.0F / 255) - upper, right = x_shares[i];
    const Floats weights[4] = {lower - lower * right, lower * right, upper - upper * right, upper * right};
    run.albedo[i] = times(run.albedo[i], {filter_channel<0>(texels, weights), filter_channel<8>(texels, weights),
                                          filter_channel<16>(texels, weights)});
  }
}

void apply_light(const Light& light, const ShadingInputs::ModelInputs& model, Run& run) {
  const Triple color = all(light.color), source = all(light.position);
  for (int i = 0; i < run.vectors; ++i) {
    Triple to_light = source;
    Floats strength = all(1);
    if (light.kind == Light::Kind::point) {
      to_light = add_scaled(source, run.position[i], all(-1));
      const Floats squared_distance = dot(to_light, to_light);
      to_light = scale(to_light, inverse_sqrt(squared_distance));
      strength = all(1) / hn::MulAdd(squared_distance, all(light.falloff), all(1));
    }
    const Floats facing = dot(run.normal[i], to_light);
    const auto lit = facing > all(0);
    run.diffuse[i] = add_scaled(run.diffuse[i], color, hn::IfThenElseZero(lit, facing * strength));

    const Triple halfway = add_scaled(to_light, run.to_eye[i], all(1));
    const Floats alignment = dot(run.normal[i], halfway) * inverse_sqrt(dot(halfway, halfway));
    const auto gleams = hn::And(lit, alignment > all(model.least_gleaming_alignment));
    if (hn::AllFalse(floats, gleams)) continue;
    const Floats gleam = power(hn::IfThenElse(gleams, hn::Min(alignment, all(1)), all(1)), all(model.shininess));
    run.specular[i] = add_scaled(run.specular[i], color, hn::IfThenElseZero(gleams, gleam * strength));
  }
}

void store(const Triple& color, ColorSpan& colors, int pixel) {
  hn::StoreU(color.x, floats, &colors.channels[0][pixel]);
  hn::StoreU(color.y, floats, &colors.channels[1][pixel]);
  hn::StoreU(color.z, floats, &colors.channels[2][pixel]);
}

int shade_model(const ShadingInputs& inputs, const PixelSpan& span, int begin, ColorSpan& colors) {
  const std::uint32_t number = inputs.triangle(span.ids[begin]).model;
  const ShadingInputs::ModelInputs& model = inputs.models[number];
  const Material& material = *model.material;
  Run run;
  const int end = interpolate(inputs, span, begin, number, run);
  place(inputs, model.normal_to_view, span.x + begin, span.y, run);
  if (material.texture) apply_texture(*material.texture, run);
  for (const Light& light : inputs.lights) apply_light(light, model, run);
  for (int i = 0; i < run.vectors; ++i) {
    const Triple diffuse = times(times(run.albedo[i], all(material.diffuse)), run.diffuse[i]);
    store(add_scaled(diffuse, times(run.specular[i], all(material.specular)), all(1)), colors, begin + i * lanes);
  }
  return end;
}

int shade_sky(const ShadingInputs& inputs, const PixelSpan& span, int begin, ColorSpan& colors) {
  int end = begin;
  while (end < span.size && span.ids[end] == no_triangle) ++end;
  const Triple sky = all(inputs.scene->sky);
  for (int pixel = begin; pixel < end; pixel += lanes) store(sky, colors, pixel);
  return end;
}

void shade_runs(const ShadingInputs& inputs, const PixelSpan& span, ColorSpan& colors) {
  for (int pixel = 0; pixel < span.size;) {
    pixel = (span.ids[pixel] == no_triangle ? shade_sky : shade_model)(inputs, span, pixel, colors);
  }
}

HWY_INLINE Ints to_byte(const float& channel) {
  return hn::NearestInt(saturate(hn::Load(floats, &channel)) * all(255));
}

void pack_colors(const ColorSpan& colors, int size, std::uint32_t* pixels) {
  const auto& [red, green, blue] = colors.channels;
  HWY_ALIGN std::int32_t packed[tile_side];
  for (int i = 0; i < size; i += lanes) {
    const Ints color =
        hn::Or3(to_byte(red[i]), hn::ShiftLeft<8>(to_byte(green[i])), hn::ShiftLeft<16>(to_byte(blue[i])));
    hn::Store(color | hn::Set(ints, ~0xFFFFFF), ints, &packed[i]);
  }
  std::memcpy(pixels, packed, size * sizeof *pixels);
}

}  // namespace
}  // namespace ordo::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ordo::raster {

HWY_EXPORT(shade_runs);
HWY_EXPORT(pack_colors);

void shade(const ShadingInputs& inputs, const PixelSpan& span, ColorSpan& colors) {
  HWY_DYNAMIC_DISPATCH(shade_runs)(inputs, span, colors);
}

void convert(const ColorSpan& colors, int size, std::uint32_t* pixels) {
  HWY_DYNAMIC_DISPATCH(pack_colors)(colors, size, pixels);
}

}  // namespace ordo::raster
#endif

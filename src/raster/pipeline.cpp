// The stages of a frame.
#include "raster/pipeline.h"

#include <glm/ext/matrix_double3x3.hpp>
#include <glm/ext/matrix_double4x4.hpp>
#include <glm/ext/matrix_transform.hpp>

#include <bit>
#include <stdexcept>

namespace ordo::raster {
namespace {

void check(const Scene& scene, const View& view) {
  if (view.width < 1 || view.height < 1 || view.width > max_image_side || view.height > max_image_side) {
    throw std::invalid_argument("a frame's sides must be 1 to " + std::to_string(max_image_side) + " pixels");
  }
  if (!(view.near >= 1e-6F && view.vertical_fov >= 1e-6F && view.vertical_fov <= 3.1F)) {
    throw std::invalid_argument("a view needs a near plane of at least 1e-6 and a field of 1e-6 to 3.1 radians");
  }
  for (const Model& model : scene.models) {
    if (!model.mesh) throw std::invalid_argument("a model has no mesh");
  }
  if (count_faces(scene.models) > Pipeline::max_faces) {
    throw std::invalid_argument("a scene may have at most " + std::to_string(Pipeline::max_faces) + " triangles");
  }
}

glm::dmat4 world_to_view(const View& view) {
  const bool vertical = view.eye.x == view.target.x && view.eye.z == view.target.z;
  return glm::lookAt(glm::dvec3(view.eye), glm::dvec3(view.target),
                     vertical ? glm::dvec3(0, 0, -1) : glm::dvec3(0, 1, 0));
}

glm::dmat4 model_to_world(const Model& model, double seconds) {
  const glm::dvec3 spin(model.spin);
  if (spin == glm::dvec3(0)) return model.transform;
  return glm::rotate(glm::dmat4(model.transform), glm::length(spin) * seconds, spin);
}

// The inverse transpose up to a positive factor, from cofactors, so a model that is flattened still has normals.
glm::mat3 normal_matrix(const glm::dmat3& m, bool mirrored) {
  const glm::dmat3 cofactors(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]), glm::cross(m[0], m[1]));
  const double size = glm::length(cofactors[0]) + glm::length(cofactors[1]) + glm::length(cofactors[2]);
  return cofactors / (mirrored ? -size : size);
}

}  // namespace

void Pipeline::Sequence::cut(std::size_t grain) {
  // Enough items to balance any usual number of workers; few enough for each tile to ask every batch.
  constexpr std::size_t most_items = 256;
  bits = std::bit_width(std::max({grain, model_starts.back() / most_items, std::size_t{1}}) - 1);
}

template <class Visit>
void Pipeline::Sequence::for_each_part(std::size_t item, Visit visit) const {
  const std::size_t begin = item << bits;
  const std::size_t end = std::min((item + 1) << bits, model_starts.back());
  auto start = std::upper_bound(model_starts.begin(), model_starts.end(), begin) - 1;
  for (; *start < end; ++start) {
    visit(static_cast<std::uint32_t>(start - model_starts.begin()), std::max(begin, start[0]) - start[0],
          std::min(end, start[1]) - start[0]);
  }
}

ClipPoint Pipeline::Placement::operator()(const glm::vec3& position) const {
  const auto apply = [&](const std::array<double, 4>& row) {
    return (row[0] * position.x + row[1] * position.y) + (row[2] * position.z + row[3]);
  };
  return {apply(rows[0]), apply(rows[1]), apply(rows[2])};
}

void Pipeline::begin(const Scene& scene, const View& view, Image& image) {
  check(scene, view);
  image.width = view.width;
  image.height = view.height;
  image.pixels.resize(static_cast<std::size_t>(view.width) * view.height);
  image_ = &image;
  frame_ = {0, 0, view.width, view.height};
  frustum_ = Frustum(view);
  place_scene(scene, view);

  vertices_.model_starts.resize(1);
  faces_.model_starts.resize(1);
  for (const Model& model : scene.models) {
    vertices_.model_starts.push_back(vertices_.model_starts.back() + model.mesh->positions().size());
    faces_.model_starts.push_back(faces_.model_starts.back() + model.mesh->faces().size());
  }
  vertices_.cut(grain_);
  faces_.cut(std::min(grain_, max_faces));
  transformed_.resize(vertices_.model_starts.back());
  batches_.resize(batches());
  shading_.batches.resize(batches());
  shading_.id_bits = faces_.bits + Batch::piece_bits;
}

void Pipeline::place_scene(const Scene& scene, const View& view) {
  const glm::dmat4 to_view = world_to_view(view);
  const double focal_length = view.height / (2 * std::tan(view.vertical_fov / 2.0));
  shading_.scene = &scene;
  shading_.frame_size = glm::vec2(view.width, view.height);
  shading_.focal_length = static_cast<float>(focal_length);

  shading_.lights = scene.lights;
  for (Light& light : shading_.lights) {
    const bool point = light.kind == Light::Kind::point;
    const glm::dvec3 position = to_view * glm::dvec4(light.position, point ? 1 : 0);
    light.position = point ? position : glm::normalize(position);
  }

  placements_.clear();
  shading_.models.clear();
  for (const Model& model : scene.models) {
    const glm::dmat4 m = to_view * model_to_world(model, view.seconds);
    const auto row = [&](int i, double scale) {
      return std::array{m[0][i] * scale, m[1][i] * scale, m[2][i] * scale, m[3][i] * scale};
    };
    const bool mirrored = glm::determinant(glm::dmat3(m)) < 0;
    placements_.push_back({{row(0, focal_length), row(1, focal_length), row(2, -1)}, mirrored});

    constexpr float faintest_gleam = 1.0F / 4096;
    const float shininess = model.material.shininess > 1 ? std::min(model.material.shininess, 1e5F) : 1;
    const float least_alignment = model.material.specular == glm::vec3(0) ? 2 : std::pow(faintest_gleam, 1 / shininess);
    shading_.models.push_back({&model.material, normal_matrix(m, mirrored), shininess, least_alignment});
  }
}

void Pipeline::transform(std::size_t range) {
  vertices_.for_each_part(range, [&](std::uint32_t model, std::size_t begin, std::size_t end) {
    const glm::vec3* positions = shading_.scene->models[model].mesh->positions().data();
    Vertex* vertices = transformed_.data() + vertices_.model_starts[model];
    const Placement place = placements_[model];
    const Frustum frustum = frustum_;
    for (std::size_t i = begin; i < end; ++i) {
      const ClipPoint point = place(positions[i]);
      const std::uint32_t outside = frustum.outside(point);
      vertices[i] = {outside != 0 ? ScreenPoint{} : frustum.project(point), outside};
    }
  });
}

void Pipeline::assemble(std::size_t batch) {
  Batch& output = batches_[batch];
  output.reset(frame_);
  faces_.for_each_part(batch, [&](std::uint32_t model, std::size_t begin, std::size_t end) {
    const Mesh& mesh = *shading_.scene->models[model].mesh;
    const Face* faces = mesh.faces().data();
    const Surface* surfaces = mesh.surfaces().data();
    const Vertex* vertices = transformed_.data() + vertices_.model_starts[model];
    const Placement& place = placements_[model];
    const int second = place.mirrored ? 2 : 1;
    for (std::size_t i = begin; i < end; ++i) {
      const std::uint32_t a = faces[i][0], b = faces[i][second], c = faces[i][3 - second];
      if ((vertices[a].outside | vertices[b].outside | vertices[c].outside) == 0) {
        output.add({vertices[a].point, vertices[b].point, vertices[c].point}, model,
                   {&surfaces[a], &surfaces[b], &surfaces[c]});
      } else if ((vertices[a].outside & vertices[b].outside & vertices[c].outside) == 0) {
        const auto corner = [&](std::uint32_t v) { return ClipCorner{place(mesh.positions()[v]), surfaces[v]}; };
        output.add_clipped(frustum_, {corner(a), corner(b), corner(c)}, model);
      }
    }
  });
  shading_.batches[batch] = output.triangles().data();
}

void Pipeline::draw_tile(std::size_t tile) const {
  const int column = static_cast<int>(tile % columns());
  const Rect area = tile_area(column, static_cast<int>(tile / columns()));
  TileVisibility visibility;
  visibility.clear();
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    for (const auto chosen : {batches_[batch].in_tile(tile), batches_[batch].large()}) {
      if (!chosen.empty()) draw_triangles(triangles(batch).data(), first_id(batch), chosen, area, visibility);
    }
  }
  ColorSpan colors{};
  for (int y = area.bottom; y < area.top; ++y) {
    shade_span(column, y, visibility, colors);
    write_span(column, y, colors);
  }
}

void Pipeline::shade_span(int column, int y, const TileVisibility& tile, ColorSpan& colors) const {
  const Rect area = tile_area(column, y / tile_side);
  const int first = (y - area.bottom) * tile_side;
  shade(shading_, {area.left, y, area.right - area.left, &tile.nearness[first], &tile.ids[first]}, colors);
}

void Pipeline::write_span(int column, int y, const ColorSpan& colors) const {
  const Rect area = tile_area(column, y / tile_side);
  const std::size_t row = frame_.top - 1 - y;
  convert(colors, area.right - area.left, &image_->pixels[row * frame_.right + area.left]);
}

}  // namespace ordo::raster

// From tinyobjloader's separately indexed attributes to one Mesh per material.
#include "raster/obj.h"

#include <tiny_obj_loader.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

#include "raster/obj_text.h"
#include "raster/polygon.h"

namespace ordo::raster {
namespace {

constexpr std::string_view materials_hint = " (--no-materials draws the mesh without it)";

std::string read_text(const std::string& path, const std::string& what) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 1 << 16> block; file.read(block.data(), block.size()), file.gcount() > 0;) {
    text.append(block.data(), file.gcount());
    if (text.find('\0', text.size() - file.gcount()) != text.npos) return text;  // Not text: the checker says so.
  }
  if (!file.eof()) throw std::runtime_error("cannot read the " + what + " " + path + ": " + std::strerror(errno));
  return text;
}

// The libraries of one OBJ file, and their textures.
class MaterialLibraries final : public tinyobj::MaterialReader {
 public:
  explicit MaterialLibraries(const std::string& obj_path) : folder_(std::filesystem::path(obj_path).parent_path()) {}

  // The words of an mtllib statement are one name with spaces, or several names.
  bool operator()(const std::string& word, std::vector<tinyobj::material_t>* materials,
                  std::map<std::string, int>* numbers, std::string*, std::string*) override {
    const std::string whole = original_name(word);
    std::vector<std::string> names{whole};
    if (whole.find(".mtl ") != whole.npos) {
      std::istringstream words(whole);
      names.clear();
      for (std::string name; words >> name;) names.push_back(name);
    }
    for (const std::string& name : names) {
      const std::filesystem::path path = folder_ / name;
      try {
        std::istringstream text(check_obj_text(read_text(path, "material library"), path).text);
        std::string ignored;
        tinyobj::LoadMtl(numbers, materials, &text, &ignored, &ignored);
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(error.what() + std::string(materials_hint));
      }
      library_of_.resize(materials->size(), path);
    }
    return true;
  }

  Material convert(const tinyobj::material_t& source, int number) {
    Material material{{source.diffuse[0], source.diffuse[1], source.diffuse[2]},
                      {source.specular[0], source.specular[1], source.specular[2]},
                      source.shininess};
    if (source.shininess <= 1) material.specular = glm::vec3(0);
    if (source.diffuse_texname.empty()) return material;

    std::string name = source.diffuse_texname;
    std::replace(name.begin(), name.end(), '\\', '/');
    const std::string path = (library_of_[number].parent_path() / name).lexically_normal();
    try {
      if (!textures_[path]) textures_[path] = std::make_shared<Texture>(read_image(path));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(library_of_[number].string() + ": material '" + original_name(source.name) +
                               "': " + error.what() + std::string(materials_hint));
    }
    material.texture = textures_[path];
    return material;
  }

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> library_of_;
  std::map<std::string, std::shared_ptr<const Texture>> textures_;
};

glm::vec3 triple(const std::vector<float>& values, std::size_t index) {
  return {values.at(3 * index), values.at(3 * index + 1), values.at(3 * index + 2)};
}

struct ObjFace {
  std::array<tinyobj::index_t, 3> corners;
  int material;
  bool in_smoothing_group;
};

std::vector<ObjFace> triangles_of(const tinyobj::mesh_t& mesh, const std::vector<std::size_t>& face_sizes,
                                  const std::vector<float>& positions) {
  std::vector<ObjFace> triangles;
  std::vector<glm::vec3> polygon;
  std::vector<Face> pieces;
  for (std::size_t face = 0, first = 0; face < face_sizes.size(); first += face_sizes[face++]) {
    const auto corner = [&](std::size_t i) { return mesh.indices.at(first + i); };
    polygon.clear();
    pieces.clear();
    for (std::size_t i = 0; i < face_sizes[face]; ++i) polygon.push_back(triple(positions, corner(i).vertex_index));
    triangulate(polygon, pieces);
    for (const auto [a, b, c] : pieces) {
      triangles.push_back(
          {{corner(a), corner(b), corner(c)}, mesh.material_ids[face], mesh.smoothing_group_ids[face] != 0});
    }
  }
  return triangles;
}

// Zero for a vector with no direction.
glm::dvec3 unit(const glm::dvec3& v) {
  const double length = glm::length(v);
  return length > 0 && std::isfinite(length) ? v / length : glm::dvec3(0);
}

// Normals for corners that have none: shared where the surface is smooth, the face's own at a crease.
class GuessedNormals {
 public:
  GuessedNormals(const std::vector<float>& positions, const std::vector<ObjFace>& faces)
      : positions_(positions), shared_(positions.size() / 3, glm::dvec3(0)) {
    for (const ObjFace& face : faces) {
      const glm::dvec3 normal = of_face(face);
      for (int i = 0; i < 3; ++i) {
        const double cosine = glm::dot(unit(side(face, i, 1)), unit(side(face, i, 2)));
        shared_[face.corners[i].vertex_index] += normal * std::acos(std::clamp(cosine, -1.0, 1.0));
      }
    }
  }

  glm::vec3 at(const ObjFace& face, int corner) const {
    constexpr double crease_cosine = 0.85;
    const glm::dvec3 own = of_face(face), shared = unit(shared_[face.corners[corner].vertex_index]);
    return glm::dot(own, shared) > (face.in_smoothing_group ? 0 : crease_cosine) ? shared : own;
  }

 private:
  glm::dvec3 side(const ObjFace& face, int from, int steps) const {
    return glm::dvec3(triple(positions_, face.corners[(from + steps) % 3].vertex_index)) -
           glm::dvec3(triple(positions_, face.corners[from].vertex_index));
  }
  glm::dvec3 of_face(const ObjFace& face) const { return unit(glm::cross(side(face, 0, 1), side(face, 0, 2))); }

  const std::vector<float>& positions_;
  std::vector<glm::dvec3> shared_;
};

// Collects faces, merging the corners that agree in everything.
class MeshBuilder {
 public:
  void add(const tinyobj::attrib_t& attributes, const GuessedNormals& guessed, const ObjFace& source) {
    Face& face = faces_.emplace_back();
    for (int i = 0; i < 3; ++i) {
      const auto [vertex, normal, uv] = source.corners[i];
      Surface surface{normal < 0 ? glm::vec3(0) : glm::vec3(unit(triple(attributes.normals, normal))),
                      triple(attributes.colors, vertex)};
      if (surface.normal == glm::vec3(0)) surface.normal = guessed.at(source, i);
      if (std::max({surface.color.x, surface.color.y, surface.color.z}) > 1.5F) surface.color /= 255;
      if (uv >= 0) surface.uv = {attributes.texcoords.at(2UL * uv), attributes.texcoords.at(2UL * uv + 1)};

      const Key key{vertex, uv, surface.normal.x, surface.normal.y, surface.normal.z};
      const auto [entry, is_new] = numbers_.try_emplace(key, positions_.size());
      if (is_new) {
        positions_.push_back(triple(attributes.vertices, vertex));
        surfaces_.push_back(surface);
      }
      face[i] = entry->second;
    }
  }

  std::shared_ptr<const Mesh> finish() {
    return std::make_shared<Mesh>(std::move(positions_), std::move(surfaces_), std::move(faces_));
  }

 private:
  using Key = std::tuple<int, int, float, float, float>;

  std::map<Key, std::uint32_t> numbers_;
  std::vector<glm::vec3> positions_;
  std::vector<Surface> surfaces_;
  std::vector<Face> faces_;
};

std::vector<std::string> distinct_warnings(const std::string& text, const std::string& path) {
  std::vector<std::string> warnings;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) warnings.push_back(path + ": " + original_name(line));
  std::sort(warnings.begin(), warnings.end());
  warnings.erase(std::unique(warnings.begin(), warnings.end()), warnings.end());
  return warnings;
}

}  // namespace

ObjContents read_obj(const std::string& path, Materials materials) {
  return parse_obj(read_text(path, "mesh"), path, materials);
}

ObjContents parse_obj(std::string_view text, const std::string& path, Materials materials) {
  CheckedText checked = check_obj_text(text, path);
  if (checked.face_sizes.empty()) throw std::runtime_error(path + ": no faces to draw; is it an OBJ mesh?");
  std::istringstream stream(std::move(checked.text));
  MaterialLibraries libraries(path);
  tinyobj::attrib_t attributes;
  std::vector<tinyobj::shape_t> shapes;
  std::vector<tinyobj::material_t> sources;
  std::string warnings, errors;
  if (!tinyobj::LoadObj(&attributes, &shapes, &sources, &warnings, &errors, &stream,
                        materials == Materials::load ? &libraries : nullptr, /*triangulate=*/false)) {
    throw std::runtime_error(path + ": " + errors);
  }

  // The checked text has no groups or objects, so it is one shape.
  const std::vector<ObjFace> faces = triangles_of(shapes.at(0).mesh, checked.face_sizes, attributes.vertices);
  const GuessedNormals guessed(attributes.vertices, faces);
  std::map<int, MeshBuilder> builders;
  for (const ObjFace& face : faces) builders[face.material].add(attributes, guessed, face);

  ObjContents contents;
  if (materials == Materials::load) contents.warnings = distinct_warnings(warnings, path);
  for (auto& [number, builder] : builders) {
    contents.models.push_back({builder.finish(), number < 0 ? Material{} : libraries.convert(sources[number], number)});
  }
  return contents;
}

}  // namespace ordo::raster

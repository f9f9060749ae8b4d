// OpenGL 3.3 through OSMesa: static buffers, one draw call per model.
#include "llvmpipe.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/osmesa.h>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include <cstddef>
#include <stdexcept>

namespace ordo::raster {
namespace {

constexpr const char* vertex_source = R"(
uniform mat4 to_view, projection;
uniform mat3 normal_to_view;
layout(location = 0) in vec3 mesh_position;
layout(location = 1) in vec3 mesh_normal;
layout(location = 2) in vec2 mesh_uv;
out vec3 position, normal;
out vec2 uv;
void main() {
  position = (to_view * vec4(mesh_position, 1)).xyz;
  normal = normal_to_view * mesh_normal;
  uv = mesh_uv;
  gl_Position = projection * vec4(position, 1);
})";

constexpr const char* fragment_source = R"(
uniform sampler2D picture;
uniform vec3 ambient, diffuse, specular, light_position[LIGHTS], light_color[LIGHTS];
uniform float shininess, light_falloff[LIGHTS];
in vec3 position, normal;
in vec2 uv;
out vec4 color;
void main() {
  vec3 n = normalize(normal), to_eye = normalize(-position), scattered = ambient, gleam = vec3(0);
  for (int i = 0; i < LIGHTS; ++i) {
    vec3 offset = light_position[i] - position, to_light = normalize(offset);
    vec3 light = light_color[i] / (1 + light_falloff[i] * dot(offset, offset));
    float facing = max(dot(n, to_light), 0);
    scattered += light * facing;
    gleam += facing > 0 ? light * pow(max(dot(n, normalize(to_light + to_eye)), 0), shininess) : vec3(0);
  }
  color = vec4(texture(picture, uv).rgb * diffuse * scattered + specular * gleam, 1);
})";

GLuint link_program(std::size_t lights) {
  const GLuint program = glCreateProgram();
  const std::string head = "#version 330\n#define LIGHTS " + std::to_string(lights);
  for (const auto& [kind, body] : {std::pair{GL_VERTEX_SHADER, vertex_source}, {GL_FRAGMENT_SHADER, fragment_source}}) {
    const GLuint shader = glCreateShader(kind);
    const char* const parts[] = {head.c_str(), body};
    glShaderSource(shader, 2, parts, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  GLint linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (!linked) throw std::runtime_error("llvmpipe rejects the shaders");
  return program;
}

template <class Element>
void bind_new_buffer(GLenum kind, const std::vector<Element>& elements) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(kind, buffer);
  glBufferData(kind, static_cast<GLsizeiptr>(elements.size() * sizeof(Element)), elements.data(), GL_STATIC_DRAW);
}

}  // namespace

Llvmpipe::Llvmpipe(const Scene& scene, const View& view) : scene_(scene), view_(view) {
  const int attributes[] = {OSMESA_FORMAT,
                            OSMESA_RGBA,
                            OSMESA_DEPTH_BITS,
                            24,
                            OSMESA_PROFILE,
                            OSMESA_CORE_PROFILE,
                            OSMESA_CONTEXT_MAJOR_VERSION,
                            3,
                            OSMESA_CONTEXT_MINOR_VERSION,
                            3,
                            0};
  image_ = {view.width, view.height, std::vector<std::uint32_t>(static_cast<std::size_t>(view.width) * view.height)};
  context_ = OSMesaCreateContextAttribs(attributes, nullptr);
  if (!context_ || !OSMesaMakeCurrent(context_, image_.pixels.data(), GL_UNSIGNED_BYTE, view.width, view.height) ||
      !version().starts_with("llvmpipe")) {
    throw std::runtime_error("OSMesa does not provide llvmpipe");
  }
  OSMesaPixelStore(OSMESA_Y_UP, 0);
  glViewport(0, 0, view.width, view.height);
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_CULL_FACE);
  glClearColor(scene.sky.x, scene.sky.y, scene.sky.z, 1);
  program_ = link_program(scene.lights.size());
  glUseProgram(program_);
  for (const Model& model : scene.models) {
    if (!vertex_arrays_.contains(model.mesh.get())) upload(*model.mesh);
    if (!textures_.contains(model.material.texture.get())) upload(model.material.texture.get());
  }
}

Llvmpipe::~Llvmpipe() { OSMesaDestroyContext(context_); }

std::string Llvmpipe::version() const { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

void Llvmpipe::upload(const Mesh& mesh) {
  glGenVertexArrays(1, &vertex_arrays_[&mesh]);
  glBindVertexArray(vertex_arrays_[&mesh]);
  bind_new_buffer(GL_ELEMENT_ARRAY_BUFFER, mesh.faces());
  bind_new_buffer(GL_ARRAY_BUFFER, mesh.positions());
  glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, nullptr);
  bind_new_buffer(GL_ARRAY_BUFFER, mesh.surfaces());
  glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof(Surface), reinterpret_cast<void*>(offsetof(Surface, normal)));
  glVertexAttribPointer(2, 2, GL_FLOAT, GL_FALSE, sizeof(Surface), reinterpret_cast<void*>(offsetof(Surface, uv)));
  for (GLuint attribute = 0; attribute < 3; ++attribute) glEnableVertexAttribArray(attribute);
}

void Llvmpipe::upload(const Texture* texture) {
  const Texture white(Image{1, 1, {0xFFFFFFFF}});
  const Texture& source = texture ? *texture : white;
  glGenTextures(1, &textures_[texture]);
  glBindTexture(GL_TEXTURE_2D, textures_[texture]);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, source.stride());
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, source.width(), source.height(), 0, GL_RGBA, GL_UNSIGNED_BYTE,
               source.bordered_texels() + source.stride() + 1);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
}

const Image& Llvmpipe::render() {
  const auto uniform = [&](const std::string& name) { return glGetUniformLocation(program_, name.c_str()); };
  const auto set = [&](const std::string& name, const glm::vec3& value) { glUniform3fv(uniform(name), 1, &value.x); };
  const glm::mat4 world_to_view = glm::lookAt(view_.eye, view_.target, glm::vec3(0, 1, 0));
  const float aspect = static_cast<float>(view_.width) / static_cast<float>(view_.height);
  const glm::mat4 projection = glm::infinitePerspective(view_.vertical_fov, aspect, view_.near);

  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glUniformMatrix4fv(uniform("projection"), 1, GL_FALSE, &projection[0].x);
  set("ambient", scene_.ambient);
  for (std::size_t i = 0; i < scene_.lights.size(); ++i) {
    const std::string index = "[" + std::to_string(i) + "]";
    set("light_position" + index, world_to_view * glm::vec4(scene_.lights[i].position, 1));
    set("light_color" + index, scene_.lights[i].color);
    glUniform1f(uniform("light_falloff" + index), scene_.lights[i].falloff);
  }
  for (const Model& model : scene_.models) {
    const glm::mat4 to_view = world_to_view * model.transform;
    const glm::mat3 normal_to_view = glm::transpose(glm::inverse(glm::mat3(to_view)));
    glUniformMatrix4fv(uniform("to_view"), 1, GL_FALSE, &to_view[0].x);
    glUniformMatrix3fv(uniform("normal_to_view"), 1, GL_FALSE, &normal_to_view[0].x);
    set("diffuse", model.material.diffuse);
    set("specular", model.material.specular);
    glUniform1f(uniform("shininess"), std::max(model.material.shininess, 1.0F));
    glBindTexture(GL_TEXTURE_2D, textures_[model.material.texture.get()]);
    glBindVertexArray(vertex_arrays_[model.mesh.get()]);
    glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(3 * model.mesh->faces().size()), GL_UNSIGNED_INT, nullptr);
  }
  glFinish();
  return image_;
}

}  // namespace ordo::raster

// Reading meshes, materials and textures as people save them, and ordo-render from the command line.
#include "raster/obj.h"

#include <gtest/gtest.h>
#include <glm/geometric.hpp>

#include <sys/wait.h>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace ordo::raster {
namespace {

const std::string corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

// Each test works in an empty folder of its own.
class Files : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "ordo modèles XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder_ = name;
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }

  std::string write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << text;
    return path(name);
  }

  Mesh mesh_of(const std::string& text) const { return *read_obj(write("a.obj", text)).models.at(0).mesh; }

  testing::AssertionResult refuses(const std::string& text, const std::string& cause) const {
    try {
      read_obj(write("a.obj", text));
    } catch (const std::runtime_error& error) {
      return contains(error.what(), cause);
    }
    return testing::AssertionFailure() << "accepted";
  }

  static testing::AssertionResult contains(const std::string& text, const std::string& part) {
    return testing::AssertionResult(text.find(part) != text.npos) << text;
  }

  // Runs ordo-render in the folder, with no display, and returns its output and then its exit status.
  std::string run(const std::string& arguments, const std::string& environment = "") const {
    const int status = std::system(
        ("cd '" + folder_ + "' && env -i " + environment + " '" ORDO_RENDER "' " + arguments + " >output 2>&1")
            .c_str());
    return (std::ostringstream() << std::ifstream(path("output")).rdbuf() << "status " << WEXITSTATUS(status)).str();
  }

 private:
  std::string folder_;
};

TEST_F(Files, EverySpellingGivesTheSameTriangle) {
  for (const std::string& text : std::vector<std::string>{
           corners + "f 1 2 3\n", corners + "f -3 -2 -1", "f 1 2 3\n" + corners, corners + "f 1// 2// 3// # why\n",
           "\xEF\xBB\xBFv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n", "v 0 0 0\rv 1 0 0\rv 0 1 0\rf 1 2 3\r",
           "# C:\\\n\tv  0 -0 0e0 1\nv +1. 0 1e-999\nv .0 10E-1 0\ng a\nl 1 2\nf 1 \\\n 2\t3 \n"}) {
    const Mesh mesh = mesh_of(text);
    EXPECT_EQ(mesh.positions(), (std::vector<glm::vec3>{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}})) << text;
    EXPECT_EQ(mesh.faces(), (std::vector<Face>{{0, 1, 2}})) << text;
    EXPECT_EQ(mesh.surfaces()[0].normal, glm::vec3(0, 0, 1)) << text;
  }
}

TEST_F(Files, CornersKeepTheirAttributes) {
  const Surface surface =
      mesh_of("v 0 0 0 1 0.5 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.75\nvn 0 2 0\nf 1/1/1 2//1 3/1\n").surfaces()[0];
  EXPECT_EQ(surface.color, glm::vec3(1, 0.5F, 0));
  EXPECT_EQ(surface.uv, glm::vec2(0.25F, 0.75F));
  EXPECT_EQ(surface.normal, glm::vec3(0, 1, 0));
}

TEST_F(Files, MissingNormalsAreSharedExceptAtCreases) {
  EXPECT_EQ(mesh_of(corners + "v 1 1 0.1\nf 1 2 3\nf 2 4 3\n").positions().size(), 4U);
  EXPECT_EQ(mesh_of(corners + "v 0.5 0.5 1\nf 1 2 3\nf 2 4 3\n").positions().size(), 6U);
  EXPECT_EQ(mesh_of(corners + "v 0.5 0.5 1\ns 1\nf 1 2 3\nf 2 4 3\n").positions().size(), 4U);
}

TEST_F(Files, AConcavePolygonOfManyCornersKeepsItsArea) {
  // A comb of 150 teeth, each of area 4, on a spine of area 300, far from the origin.
  std::string text = "v 1000 -501 0\nv 1300 -501 0\n", face = "f";
  for (int x = 1300; x >= 1000; x -= 2) {
    text += "v " + std::to_string(x) + " -500 0\n" + (x > 1000 ? "v " + std::to_string(x - 1) + " -496 0\n" : "");
  }
  for (int i = 1; i <= 303; ++i) face += " " + std::to_string(i);
  const Mesh mesh = mesh_of(text + face + "\n" + face + "\n");
  float area = 0;
  for (const auto [a, b, c] : mesh.faces()) {
    const auto& p = mesh.positions();
    area += std::abs(glm::cross(p[b] - p[a], p[c] - p[a]).z) / 2;
  }
  EXPECT_FLOAT_EQ(area, 2 * 900);
}

TEST_F(Files, BrokenMeshesNameTheLineAndTheCause) {
  EXPECT_TRUE(refuses("", "a.obj: no faces"));
  EXPECT_TRUE(refuses(std::string("\xFF\xFEv\0", 4), "a.obj: not ASCII or UTF-8"));
  EXPECT_TRUE(refuses("v 0 0,5 0\n", "a.obj:1: '0,5' is not a number"));
  EXPECT_TRUE(refuses("\r\nv 0 0", "a.obj:2: 'v' has too few numbers"));
  EXPECT_TRUE(refuses(corners + "f 1 2\n", "a.obj:4: a face needs 3"));
  EXPECT_TRUE(refuses(corners + "f 1 2 4\nf 1 2 3\n", "a.obj:4: a face uses vertex 4, but there are 3"));
  EXPECT_TRUE(refuses(corners + "f 0 1 2\n", "vertex 0"));
  EXPECT_TRUE(refuses(corners + "f 1 2 -4\n", "vertex -4"));
  EXPECT_TRUE(refuses(corners + "f 1/1 2 3\n", "texture coordinate 1"));
  EXPECT_TRUE(refuses(corners + "f 1//1 2 3\n", "normal 1"));
  EXPECT_TRUE(refuses(corners + "f 1 2 4294967299\n", "'4294967299' is not a corner"));
}

TEST_F(Files, MaterialsLoadWithSpacesBackslashesAndAByteOrderMark) {
  write("my maps/old oak.png", "");
  write_png({2, 1, {0xFF0000FF, 0xFF00FF00}}, path("my maps/old oak.png"));
  write(
      "lib/my paints.mtl",
      "\xEF\xBB\xBFnewmtl Paint #1\r\nKd 0.5\r\nnewmtl Paint #2\r\nnewmtl Wood 2\r\nKd 1 0.5 0\r\nKs 1 1 1\r\nNs 20\r\n"
      "map_Kd -bm 1 ..\\my maps\\old oak.png\r\n");
  const ObjContents contents = read_obj(
      write("a.obj", "mtllib lib\\my paints.mtl\n" + corners + "usemtl Wood 2\nf 1 2 3\nusemtl Paint #1\nf 1 2 3\n"));
  EXPECT_EQ(contents.warnings, std::vector<std::string>());
  ASSERT_EQ(contents.models.size(), 2U);
  EXPECT_EQ(contents.models[0].material.diffuse, glm::vec3(0.5F));
  const Material& wood = contents.models[1].material;
  EXPECT_EQ(wood.diffuse, glm::vec3(1, 0.5F, 0));
  EXPECT_EQ(wood.shininess, 20);
  ASSERT_TRUE(wood.texture);
  EXPECT_EQ(wood.texture->width(), 2);
}

TEST_F(Files, BrokenMaterialsAndTexturesAreNamed) {
  const std::string text = "mtllib a.mtl\n" + corners + "usemtl m\nf 1 2 3\n";
  EXPECT_TRUE(refuses(text, "a.mtl: No such file"));
  EXPECT_EQ(read_obj(path("a.obj"), Materials::ignore).models.size(), 1U);
  write("a.mtl", "newmtl other\n");
  EXPECT_TRUE(contains(read_obj(path("a.obj")).warnings.at(0), "'m'"));
  write("a.mtl", "newmtl m\nKd red\n");
  EXPECT_TRUE(refuses(text, "a.mtl:2: 'red' is not a number"));
  write("a.mtl", "newmtl m\nmap_Kd a.png\n");
  EXPECT_TRUE(refuses(text, "a.png: No such file"));
  write_png({64, 64, std::vector<std::uint32_t>(64 * 64, 7)}, path("a.png"));
  std::filesystem::resize_file(path("a.png"), 60);
  EXPECT_TRUE(refuses(text, "a.png: it is damaged"));
  write("a.png", "P5 9000 9000 255\n");
  EXPECT_TRUE(refuses(text, "a.png: a side is longer than 8192"));
}

TEST_F(Files, StrayVerticesDoNotChangeThePicture) {
  const std::string clean = corners + "v 1 1 0\nf 1 2 4 3\n";
  write("clean.obj", clean);
  write("stray.obj", clean + "v nan 1 1\nv 1 -inf 1\nv 1e30 1e30 1e30\nf 1 2 5\nf 1 6 2\nf 7 7 7\n");
  EXPECT_TRUE(contains(run("clean.obj --width 90 --height 60 --out clean.png"), "status 0"));
  EXPECT_TRUE(contains(run("stray.obj --width 90 --height 60 --out stray.png"), "status 0"));
  EXPECT_TRUE(read_image(path("clean.png")) == read_image(path("stray.png")));
}

TEST_F(Files, TheCommandWritesTheSamePictureOnEverySchedule) {
  const std::string size = " --width 90 --height 60 --supersample 2 --frames 2 --workers 3 --schedule ";
  for (const std::string name : {"serial", "tiles", "locks"}) {
    EXPECT_TRUE(contains(run("--out " + name + ".png" + size + name), name + ": 2 frames"));
    EXPECT_TRUE(read_image(path(name + ".png")) == read_image(path("serial.png")));
  }
  EXPECT_EQ(read_image(path("serial.png")).width, 90);
}

TEST_F(Files, TheWindowShowsItsFramesAndCloses) {
  EXPECT_TRUE(contains(run("--window --frames 3 --width 90 --height 60 --out a.png", "SDL_VIDEODRIVER=dummy"),
                       "90x60, tiles: 3 frames"));
  EXPECT_EQ(read_image(path("a.png")).height, 60);
}

TEST_F(Files, TheCommandExplainsItsFailures) {
  EXPECT_EQ(run("gone.obj"), "ordo-render: error: cannot read the mesh gone.obj: No such file or directory\nstatus 2");
  EXPECT_TRUE(contains(run("."), "Is a directory\nstatus 2"));
  EXPECT_TRUE(contains(run("--width 9 --out gone/a.png"), "cannot write gone/a.png"));
  EXPECT_TRUE(contains(run("--out a.obj"), "must end in .png"));
  EXPECT_TRUE(contains(run("--width 5000 --supersample 2"), "--supersample makes a side longer"));
  EXPECT_TRUE(contains(run("--workers 0"), "status 2"));
}

}  // namespace
}  // namespace ordo::raster

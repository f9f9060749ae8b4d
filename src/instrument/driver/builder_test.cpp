// The driver never serves a stale object, and reads a project's flags as its build system meant them.
#include "instrument/driver/builder.h"

#include <cstdlib>

#include "instrument/driver/scratch_test.h"
#include "instrument/driver/toolchain.h"

namespace ordo::driver {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Driver : public ScratchTest {
 protected:
  Object compile(const std::vector<std::string>& flags = {}, const fs::path& file = "main.c") {
    compiled_ = false;
    // The builder asks whether to stop only while a program runs.
    Builder builder(Cache("cache"), 1, [this] { return !(compiled_ = true); });
    return builder.compile({{file, flags}}, {}).front();
  }

  std::set<std::string> defined(const std::vector<std::string>& flags = {}) { return compile(flags).symbols.defined; }

  bool compiled_ = false;
};

TEST_F(Driver, ServesAnUnchangedSourceFromTheCache) {
  write("main.c", "#include \"a b#$'\xC3\xA9.h\"\n#include <stdlib.h>\n");
  write("a b#$'\xC3\xA9.h", "int one;");
  const Object first = compile();
  EXPECT_TRUE(compiled_);
  EXPECT_THAT(first.user_files, ElementsAre(here("main.c"), here("a b#$'\xC3\xA9.h")));
  write("unrelated.h", "");
  EXPECT_EQ(compile().digest, first.digest);
  EXPECT_FALSE(compiled_);
}

TEST_F(Driver, SeesAnEditThatKeepsSizeAndTime) {
  write("main.c", "#include \"a.h\"");
  write("a.h", "int one;");
  const auto time = fs::last_write_time("a.h");
  EXPECT_THAT(defined(), ElementsAre("one"));
  write("a.h", "int two;");
  fs::last_write_time("a.h", time);
  EXPECT_THAT(defined(), ElementsAre("two"));
}

TEST_F(Driver, SeesFlagsAndEnvironment) {
  write("main.c", "#include <a.h>\nint NAME;");
  write("x/a.h", "");
  write("y/a.h", "int more;");
  setenv("CPATH", "x", 1);
  EXPECT_THAT(defined({"-DNAME=one"}), ElementsAre("one"));
  EXPECT_THAT(defined({"-DNAME=two"}), ElementsAre("two"));
  setenv("CPATH", "y", 1);
  EXPECT_THAT(defined({"-DNAME=two"}), ElementsAre("more", "two"));
  unsetenv("CPATH");
}

TEST_F(Driver, SeesAHeaderThatNewlyHidesAnother) {
  const std::vector<std::string> flags{"-I", "first", "-Isecond"};
  write("main.c", "#include \"lib/a.h\"");
  write("second/lib/a.h", "int second;");
  EXPECT_THAT(defined(flags), ElementsAre("second"));
  write("first/lib/a.h", "int first;");
  EXPECT_THAT(defined(flags), ElementsAre("first"));
  write("lib/a.h", "int beside;");
  EXPECT_THAT(defined(flags), ElementsAre("beside"));
}

TEST_F(Driver, SeesAHeaderThatWasOnlyProbed) {
  write("main.c", "#if __has_include(\"local.h\")\nint found;\n#endif");
  EXPECT_THAT(defined(), ElementsAre());
  write("local.h", "");
  EXPECT_THAT(defined(), ElementsAre("found"));
}

TEST_F(Driver, SeesANewHeaderHoweverItsNameIsWritten) {
  const std::vector<std::string> flags{"-Ifirst/include", "-Isecond/include", "-Wp,-Ithird"};
  write("main.c",
        "#include \"../a.h\"\n#define HAS(a, b) __has_include(<a##b.h>)\n#if HAS(pas, ted)\nint pasted;\n#endif");
  write("first/include/other.h", "");
  write("second/include/other.h", "");
  write("second/a.h", "int second;");
  EXPECT_THAT(defined(flags), ElementsAre("second"));
  write("first/a.h", "int first;");
  EXPECT_THAT(defined(flags), ElementsAre("first"));
  write("third/pasted.h", "");
  EXPECT_THAT(defined(flags), ElementsAre("first", "pasted"));
  defined(flags);
  EXPECT_FALSE(compiled_);
}

TEST_F(Driver, SeesWhereALinkLeads) {
  write("main.c", "#include \"a.h\"\n#include \"link.h\"");
  for (const char* name : {"a.h", "copy.h"}) write(name, "#pragma once\n#ifdef SEEN\nint twice;\n#endif\n#define SEEN");
  fs::create_symlink("a.h", "link.h");
  EXPECT_THAT(defined(), ElementsAre());
  fs::remove("link.h");
  fs::create_symlink("copy.h", "link.h");
  EXPECT_THAT(defined(), ElementsAre("twice"));
}

TEST_F(Driver, SeesFilesThatAreNotHeaders) {
  write("main.c", "int NAME;\nasm(\".include \\\"more.s\\\"\");");
  write("outer.cfg", "@inner.cfg");
  write("inner.cfg", "-DNAME=one");
  write("more.s", ".globl x; x:");
  const std::vector<std::string> flags{"--config=./outer.cfg"};
  EXPECT_THAT(defined(flags), ElementsAre("one", "x"));
  write("inner.cfg", "-DNAME=two");
  EXPECT_THAT(defined(flags), ElementsAre("two", "x"));
  write("more.s", ".globl y; y:");
  EXPECT_THAT(defined(flags), ElementsAre("two", "y"));
}

TEST_F(Driver, DoesNotKeepWhatDependsOnTheTime) {
  for (const std::string macro : {"__DATE__", "__TIMESTAMP__"}) {
    write("main.c", "const char* when = " + macro + ";");
    compile();
    compile();
    EXPECT_TRUE(compiled_) << macro;
  }
}

TEST_F(Driver, DoesNotKeepWhatChangedWhileItCompiled) {
  write("second/a.h", "int second;");
  write("first/other.h", "");
  write("main.c", "#include <a.h>");
  // The builder's last question comes once the compiler has ended, and before the result is stored.
  const auto compile_and_then = [&](const fs::path& file, const char* text) {
    fs::remove_all("cache");
    std::optional<Builder> builder;
    builder.emplace(Cache("cache"), 1, [&] {
      if (fs::exists(builder->scratch_file("").parent_path() / "1-main.o")) write(file, text);
      return false;
    });
    builder->compile({{"main.c", {"-Ifirst", "-Isecond"}}}, {});
    return defined({"-Ifirst", "-Isecond"});
  };
  EXPECT_THAT(compile_and_then("second/a.h", "int edited;"), ElementsAre("edited"));
  EXPECT_THAT(compile_and_then("first/a.h", "int first;"), ElementsAre("first"));
}

TEST_F(Driver, SeesALibraryThatTheLinkerFinds) {
  write("main.c", "int one;");
  const auto link = [&] {
    Builder builder(Cache("cache"), 1, [this] { return !(compiled_ = true); });
    const std::vector<Object> objects = builder.compile({{"main.c", {}}}, {});
    compiled_ = false;
    const fs::path linked = builder.link({lld(), "-shared"}, objects, {"-Lfirst", "-Lsecond", "--library=more"});
    return read_symbols(read_file(linked).value()).defined;
  };
  write("second/libmore.a", "second = 1;");
  EXPECT_THAT(link(), ElementsAre("one", "second"));
  link();
  EXPECT_FALSE(compiled_);
  write("first/libmore.a", "first = 1;");
  EXPECT_THAT(link(), ElementsAre("first", "one"));
}

TEST_F(Driver, RecoversFromADamagedCache) {
  write("main.c", "int one;");
  compile();
  for (const auto& entry : fs::directory_iterator("cache")) fs::resize_file(entry, entry.file_size() / 2);
  EXPECT_THAT(defined(), ElementsAre("one"));
  EXPECT_TRUE(compiled_);
}

TEST_F(Driver, KeepsTheCacheWithinItsBound) {
  const Cache cache("cache", 3500);
  write("cache/notes.txt", "not an entry");
  for (const char* key : {"a", "b", "c", "d", "e"}) cache.put(key, std::string(1000, 'x'));
  cache.trim();
  EXPECT_EQ(std::ranges::count_if(std::array{"a", "b", "c", "d", "e"}, [&](auto key) { return !!cache.get(key); }), 3);
  EXPECT_TRUE(fs::exists("cache/notes.txt"));
}

TEST_F(Driver, FingerprintIgnoresPlaceAndLineEndsButNotMeaning) {
  write("a/main.c", "int one;\n");
  write("b/main.c", "int one;\r\n");
  write("c/main.c", "int two;\n");
  const std::string original = compile({"-Ia", "-O2"}, "a/main.c").fingerprint;
  EXPECT_EQ(compile({"-Ib"}, "b/main.c").fingerprint, original);
  EXPECT_NE(compile({}, "c/main.c").fingerprint, original);
  EXPECT_NE(compile({"-DX"}, "a/main.c").fingerprint, original);
}

TEST_F(Driver, ReportsTheCompilersMessage) {
  write("main.c", "int one = missing;");
  EXPECT_THAT([&] { compile(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("main.c:1:11: error: use of undeclared")));
}

TEST_F(Driver, TakesFlagsFromCompileCommands) {
  write("build/more.rsp", "-DFROM_FILE");
  write("build/compile_commands.json", R"([
    {"directory": ".", "file": "../lib/a.cpp",
     "command": "g++ -DTEXT=\"\\\"a b\\\"\" -I ../inc @more.rsp -fgcc-only -Werror -fno-rtti -std=c++17 -o a.o -c a.cpp"},
    {"directory": ".", "file": "../other/b.cpp", "arguments": ["g++", "-D", "B", "b.cpp"]}])");
  const std::vector<Source> sources = from_compile_commands("build", {"lib/a.cpp", "other/unlisted.cpp"});
  EXPECT_THAT(sources[0].flags,
              ElementsAre("-DTEXT=\"a b\"", "-I" + here("build/./../inc"), "-DFROM_FILE", "-fno-rtti", "-std=c++17"));
  EXPECT_THAT(sources[1].flags, ElementsAre("-DB"));
  EXPECT_THAT([] { from_compile_commands("build", {"c.c"}); }, ThrowsMessage<std::runtime_error>(HasSubstr("c.c")));
  write("build/compile_commands.json", R"([{"directory": ".", "file": "a.c"}])");
  EXPECT_THAT([] { from_compile_commands("build", {"a.c"}); }, ThrowsMessage<std::runtime_error>(HasSubstr("missing")));
  write("build/compile_commands.json", "[1]");
  EXPECT_THAT([] { from_compile_commands("build", {"a.cpp"}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("not a list of compile commands")));
}

TEST_F(Driver, KeepsWhatDecidesTheMeaningHoweverItIsSpelled) {
  write("compile_commands.json",
        "\xEF\xBB\xBF"
        R"([{"directory": "/b", "file": "a.c", "command":
    "cc -Wp,-DA,-UB -Wp,-MD,a.d --define-macro=C --include-directory inc -Xclang -include-pch -Xclang p.pch)"
        R"( -Xclang -include -Xclang p.h -Xclang -other -Xpreprocessor -DE -fopenmp -fpack-struct=2 a.c"}])");
  EXPECT_THAT(from_compile_commands(".", {"a.c"})[0].flags,
              ElementsAre("-DA", "-UB", "-DC", "-I/b/inc", "-includep.h", "-DE", "-fopenmp", "-fpack-struct=2"));
}

TEST_F(Driver, ReadsATargetsDescription) {
  write("target.txt", "/project\na b.cpp\na.h\n\n--\n-DA=\"b c\"\nSHELL:-D B\n-Wlogical-op\n-Iinclude\n");
  const std::vector<Source> sources = from_target_file("target.txt");
  ASSERT_EQ(sources.size(), 1U);
  EXPECT_EQ(sources[0].file, "/project/a b.cpp");
  EXPECT_THAT(sources[0].flags, ElementsAre("-DA=\"b c\"", "-DB", "-I/project/include"));
}

}  // namespace
}  // namespace ordo::driver

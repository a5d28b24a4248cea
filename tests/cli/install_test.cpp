#include "cli/manual.hpp"
#include "cli/shell.hpp"

namespace gridcube::test {

std::string consumer(const char* finding) {
  return fmt::format(
      "cmake_minimum_required(VERSION 3.25)\nproject(consumer CXX)\n{}\nadd_executable(ring "
      "\"{}/examples/token_ring.cpp\")\n"
      "target_link_libraries(ring gridcube::gridcube)\n",
      finding, SOURCE_DIR);
}

TEST_F(Shell, ThePackageRunsOutsideTheCheckoutAndIsFoundByCMake) {
  if (sh("command -v dpkg-shlibdeps && test $(command -v mpirun) -ef /usr/bin/mpirun").status != 0)
    GTEST_SKIP() << "a .deb needs Debian's tools and libraries";
  const Finished packed = sh(console_of("docs/installing") +
                             ".local/bin/gridcube --version; dpkg-deb -x gridcube_*.deb root; "
                             "dpkg-deb -f gridcube_*.deb Depends");
  ASSERT_THAT(packed.out, HasSubstr("libhdf5")) << packed.err;
  EXPECT_THAT(packed.out, HasSubstr("darts  hypercube")) << "the installed examples build and run";
  EXPECT_THAT(sh("ldd root/usr/bin/gridcube").out, Not(HasSubstr(BUILD_DIR)));
  EXPECT_EQ(sh("mpirun --oversubscribe -n 4 root/usr/bin/gridcube balance --tasks 40 --time-scale "
               "1e4 --json")
                .json()
                .size(),
            2);
  EXPECT_EQ(sh("source root/usr/share/bash-completion/completions/gridcube; COMP_WORDS=(gridcube "
               "reserve book --dea); COMP_CWORD=3\n"
               "_gridcube gridcube; echo $COMPREPLY")
                .out,
            "--deadline\n");

  folder.write("CMakeLists.txt", consumer("find_package(gridcube 0.1 REQUIRED)"));
  const Finished built =
      sh("cmake -G Ninja -B b -DCMAKE_PREFIX_PATH=$PWD/root/usr && cmake --build b && b/ring");
  EXPECT_THAT(built.out, HasSubstr("met 1000 nodes")) << built.err;
}

TEST_F(Shell, FetchContentBuildsTheLibraryFromAGitUrl) {
  if (sh("git -C " + shell_quote(SOURCE_DIR) + " rev-parse HEAD").status != 0)
    GTEST_SKIP() << "this is not a git checkout";
  folder.write(
      "CMakeLists.txt",
      consumer(
          "include(FetchContent)\nFetchContent_Declare(gridcube GIT_REPOSITORY \"file://" SOURCE_DIR
          "\" GIT_TAG HEAD)\nFetchContent_MakeAvailable(gridcube)"));
  const Finished built =
      sh("cmake -G Ninja -B b -DCMAKE_UNITY_BUILD=ON && cmake --build b --target ring --parallel "
         "$(nproc) && b/ring");
  EXPECT_THAT(built.out, HasSubstr("met 1000 nodes")) << built.err;
}

}  // namespace gridcube::test

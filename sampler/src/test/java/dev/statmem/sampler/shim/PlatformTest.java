package dev.statmem.sampler.shim;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlatformTest {
  @ParameterizedTest
  @CsvSource({
    "Linux, amd64, false, statmem-linux-x86_64.so",
    "Linux, aarch64, true, statmem-linux-musl-aarch64.so",
    "Linux, riscv64, false, statmem-linux-riscv64.so",
    "Mac OS X, x86_64, false, statmem-macos-x86_64.dylib",
    "Mac OS X, aarch64, false, statmem-macos-aarch64.dylib",
    "Windows Server 2022, amd64, false, statmem-windows-x86_64.dll",
    "Windows 11, aarch64, false, statmem-windows-aarch64.dll"
  })
  void namesTheShimAsTheBuildDoes(String system, String processor, boolean musl, String file) {
    assertEquals(file, Platform.shimFile(system, processor, musl));
  }
}

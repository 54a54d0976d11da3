package dev.statmem.sampler.aggregate;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrameNamesTest {
  @ParameterizedTest
  @CsvSource({
    "com.shop.Cart$$Lambda$14/0x0000000800c03000,com.shop.Cart$$Lambda",
    "com.shop.Cart$$Lambda/0x00007f1c2c000a00[],com.shop.Cart$$Lambda[]",
    "java.lang.invoke.LambdaForm$MH/0x0000000800c04400,java.lang.invoke.LambdaForm$MH",
    "jdk.internal.reflect.GeneratedMethodAccessor17,jdk.internal.reflect.GeneratedMethodAccessor",
    "jdk.proxy2.$Proxy61,jdk.proxy2.$Proxy",
    "com.shop.Accessor2,com.shop.Accessor2",
    "com.shop.Cart$1,com.shop.Cart$1"
  })
  void perRunPartsAreStripped(String name, String stable) {
    assertEquals(stable, FrameNames.stable(name));
  }
}

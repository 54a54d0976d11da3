package dev.statmem.ledger.naming;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassNamesTest {
  @ParameterizedTest
  @CsvSource({"org.h2.Rule17$2,org.h2.Rule*$*", "jdk.proxy12.$Proxy61,jdk.proxy.$Proxy", "Gen,Gen"})
  void aFamilyHasNoNumbers(String name, String family) {
    assertEquals(family, ClassNames.family(name));
  }

  @ParameterizedTest
  @CsvSource({
    "Script_9bc4ae3ea51fb8432871b0f76ca3bced$_run_closure2, Script_$_run_closure2",
    "script1703980800123.groovy, script.groovy",
    "shop.Cart$$EnhancerByCGLIB$$8f3a2b1c, shop.Cart$$EnhancerByCGLIB$$",
    "shop.Cart$MockitoMock$Xk3TzQ9a, shop.Cart$MockitoMock$",
    "db.V20240101120000__Decade, db.V20240101120000__Decade",
    "db.Step_20240101, db.Step_20240101",
    "com.shop.Cart$$Lambda$14/0x0000000800c03000,com.shop.Cart$$Lambda",
    "com.shop.Cart$$Lambda/0x00007f1c2c000a00[],com.shop.Cart$$Lambda[]",
    "java.lang.invoke.LambdaForm$MH/0x0000000800c04400,java.lang.invoke.LambdaForm$MH",
    "jdk.internal.reflect.GeneratedMethodAccessor17,jdk.internal.reflect.GeneratedMethodAccessor",
    "jdk.proxy2.$Proxy61,jdk.proxy2.$Proxy",
    "com.shop.Accessor2,com.shop.Accessor2",
    "com.shop.Cart$1,com.shop.Cart$1"
  })
  void perRunPartsAreStripped(String name, String stable) {
    assertEquals(stable, ClassNames.stable(name));
  }
}

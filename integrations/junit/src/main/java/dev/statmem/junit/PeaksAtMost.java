package dev.statmem.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Fails a test if more than this, of what its body allocates, is live at any one time. On a class
 * it holds for each test that has no such budget of its own.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@ExtendWith(StatmemExtension.class)
public @interface PeaksAtMost {
  /**
   * The budget, such as {@code 64}, {@code 1.5 KiB} or {@code 2 MB}. KB and KiB both mean 1,024.
   */
  String value();

  /** How often the body runs, uncounted, before the run that counts. */
  int warmUps() default 0;
}

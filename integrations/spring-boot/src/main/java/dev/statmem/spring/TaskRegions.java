package dev.statmem.spring;

import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Statmem;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Has Spring's executors run each task in the regions of whoever submitted it. It wraps an
 * executor's decorator, since on Boot 3 a second {@code TaskDecorator} bean would switch the
 * application's own off.
 */
final class TaskRegions implements BeanPostProcessor {
  private static final String FIELD = "taskDecorator";

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof ThreadPoolTaskExecutor || bean instanceof SimpleAsyncTaskExecutor) {
      // There is a setter, but no getter.
      DirectFieldAccessor fields = new DirectFieldAccessor(bean);
      if (fields.isReadableProperty(FIELD)) {
        TaskDecorator theirs = (TaskDecorator) fields.getPropertyValue(FIELD);
        fields.setPropertyValue(FIELD, (TaskDecorator) task -> inRegions(theirs, task));
      }
    }
    return bean;
  }

  private static Runnable inRegions(@Nullable TaskDecorator theirs, Runnable task) {
    Runnable decorated = theirs == null ? task : theirs.decorate(task);
    RegionContext context = Statmem.capture();
    return () -> {
      try (Region unused = context.enter()) {
        decorated.run();
      }
    };
  }
}

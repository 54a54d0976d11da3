package com.example.shop;

import com.example.shop.ShopSettings.Leak;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.logging.Handler;
import java.util.logging.Logger;
import org.springframework.stereotype.Component;

/** Runs the discount plugin, and deploys it afresh now and then, as an operator might. */
@Component
class Plugins {
  private static final int CALLS_PER_DEPLOYMENT = 100;
  private static final String PACKAGE = "com.example.shop.plugin.";

  private record Deployment(IntUnaryOperator discount, Handler logHandler) {}

  private final ShopSettings settings;

  // Both guarded by this.
  private Deployment current;
  private long calls;

  Plugins(ShopSettings settings) throws ReflectiveOperationException {
    this.settings = settings;
    current = deploy();
  }

  synchronized int discounted(int cents) throws ReflectiveOperationException {
    if (++calls % CALLS_PER_DEPLOYMENT == 0) {
      if (!settings.leaks(Leak.PLUGIN)) {
        Logger.getLogger("").removeHandler(current.logHandler());
      }
      current = deploy();
    }
    return current.discount().applyAsInt(cents);
  }

  private static Deployment deploy() throws ReflectiveOperationException {
    PluginLoader loader = new PluginLoader();
    Handler handler = (Handler) loader.create("PluginLogHandler");
    Logger.getLogger("").addHandler(handler);
    return new Deployment((IntUnaryOperator) loader.create("Discounts"), handler);
  }

  /** Defines its own copy of each of the plugin's classes. */
  private static final class PluginLoader extends ClassLoader {
    PluginLoader() {
      super(getPlatformClassLoader());
    }

    Object create(String name) throws ReflectiveOperationException {
      return loadClass(PACKAGE + name).getConstructor().newInstance();
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      String file = "/" + name.replace('.', '/') + ".class";
      try (InputStream in = Plugins.class.getResourceAsStream(file)) {
        byte[] bytes = Objects.requireNonNull(in, file).readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }
}

package com.example.shop.plugin;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;

/** Copies severe records to standard error. */
public final class PluginLogHandler extends Handler {
  @Override
  public void publish(LogRecord record) {
    if (record.getLevel().equals(Level.SEVERE)) {
      System.err.println("plugin: " + record.getMessage());
    }
  }

  @Override
  public void flush() {
    System.err.flush();
  }

  @Override
  public void close() {
    flush();
  }
}

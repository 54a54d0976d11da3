package dev.statmem.examples.workloads;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps an {@link EchoServer} busy from one thread, with a message under way on each connection.
 */
public final class EchoClient implements AutoCloseable {
  private static final int CONNECTIONS = 8;

  private final List<Socket> sockets = new ArrayList<>();
  private final byte[] message;

  public EchoClient(int port, int messageBytes) throws IOException {
    message = new byte[messageBytes];
    for (int i = 0; i < CONNECTIONS; i++) {
      Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
      socket.setTcpNoDelay(true);
      sockets.add(socket);
    }
  }

  /** Sends messages for a while, and returns how many came back in a second. */
  public double run(long millis) throws IOException {
    long startNanos = System.nanoTime();
    long messages = 0;
    for (Socket socket : sockets) {
      socket.getOutputStream().write(message);
    }
    for (boolean more = true; more; messages += CONNECTIONS) {
      more = System.nanoTime() - startNanos < millis * 1_000_000;
      for (Socket socket : sockets) {
        if (socket.getInputStream().readNBytes(message, 0, message.length) < message.length) {
          throw new EOFException("The server closed a connection.");
        }
        if (more) {
          socket.getOutputStream().write(message);
        }
      }
    }
    return messages * 1e9 / (System.nanoTime() - startNanos);
  }

  @Override
  public void close() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}

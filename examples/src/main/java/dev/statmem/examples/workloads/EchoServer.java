package dev.statmem.examples.workloads;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** An echo server on loopback, for Netty 4.1 and 4.2, that can forget to release its buffers. */
public final class EchoServer {
  private EchoServer() {}

  @ChannelHandler.Sharable
  private static final class Echo extends ChannelInboundHandlerAdapter {
    private final int forgetOneIn;
    private long reads;

    Echo(int forgetOneIn) {
      this.forgetOneIn = forgetOneIn;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void channelRead(ChannelHandlerContext context, Object message) {
      ByteBuf request = (ByteBuf) message;
      context.writeAndFlush(request.retainedDuplicate());
      if (forgetOneIn == 0 || ++reads % forgetOneIn != 0) {
        request.release();
      }
    }
  }

  /**
   * Starts serving on one thread, and returns the port.
   *
   * @param forgetOneIn how many reads there are to a forgotten release; 0 forgets none
   */
  @SuppressWarnings("deprecation") // Netty 4.1 has no other event loop.
  public static int start(int forgetOneIn) throws InterruptedException {
    ServerBootstrap server =
        new ServerBootstrap()
            .group(new NioEventLoopGroup(1))
            .channel(NioServerSocketChannel.class)
            .childHandler(new Echo(forgetOneIn));
    return ((InetSocketAddress)
            server.bind(InetAddress.getLoopbackAddress(), 0).sync().channel().localAddress())
        .getPort();
  }

  /**
   * Takes {@code forgetOneIn}. With a number of seconds too, it is its own client for that long.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    int port = start(Integer.parseInt(args[0]));
    System.out.println(port + " is the port");
    if (args.length > 1) {
      try (EchoClient client = new EchoClient(port, 1 << 10)) {
        client.run(1000 * Long.parseLong(args[1]));
      }
      System.exit(0);
    }
  }
}

package dev.statmem.examples.workloads;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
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

  /** Takes {@code forgetOneIn}, and prints the port. */
  public static void main(String[] args) throws InterruptedException {
    System.out.println(start(Integer.parseInt(args[0])) + " is the port");
  }
}

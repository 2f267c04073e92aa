package shop;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.*;
import io.netty.channel.*;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.*;
import java.util.concurrent.*;

/** A Netty server that answers each byte with a price. */
class Prices {
    static int ask() throws Exception {
        EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        ServerBootstrap server = new ServerBootstrap().group(loop).channel(NioServerSocketChannel.class);
        InetAddress host = InetAddress.getLoopbackAddress();
        Channel listening = server.childHandler(new PriceHandler()).bind(host, 0).sync().channel();
        try (Socket socket = new Socket(host, ((InetSocketAddress) listening.localAddress()).getPort())) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write(1);
            return socket.getInputStream().read();
        }
    }
}

class PriceHandler extends SimpleChannelInboundHandler<ByteBuf> {
    private final Executor workers = Executors.newSingleThreadExecutor();

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf request) {
        CompletableFuture<ByteBuf> price = CompletableFuture.supplyAsync(this::lookUp, workers);
        price.thenAccept(context::writeAndFlush);
    }

    private ByteBuf lookUp() {
        try {
            Thread.sleep(20);
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
        return Unpooled.wrappedBuffer(new byte[] {7});
    }
}

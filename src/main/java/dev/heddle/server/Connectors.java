package dev.heddle.server;

import dev.heddle.server.auth.FilterErrorWriter;
import dev.heddle.server.auth.SocketAwareProtocol;
import dev.heddle.server.proxy.ProxyPorts;
import jakarta.servlet.Filter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.ContinueResponseTiming;
import org.apache.tomcat.util.buf.EncodedSolidusHandling;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.boot.web.servlet.ServletContextInitializer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;

/** The ports on which Tomcat listens: the server's own, the {@link ProxyPorts}, and the {@link ManagementPort} if there is one. */
@Configuration(proxyBeanMethods = false)
class Connectors {
    @Bean
    TomcatServletWebServerFactory webServerFactory(
            Optional<ManagementPort> management, ProxyPorts proxy, ServerDataDir dataDir) throws IOException {
        TomcatServletWebServerFactory factory = new TomcatServletWebServerFactory() {
            @Override
            public WebServer getWebServer(ServletContextInitializer... initializers) {
                management.ifPresent(port -> {
                    Connector connector = likeTheMainOne();
                    port.listenWith(connector);
                    addAdditionalConnectors(connector);
                });
                proxy.listenWith(this::likeTheMainOne).ifPresent(this::addAdditionalConnectors);
                TomcatWebServer server = (TomcatWebServer) super.getWebServer(initializers);
                proxy.belongsTo(server.getTomcat().getService());
                return server;
            }

            private Connector likeTheMainOne() {
                Connector connector = new Connector(getProtocol());
                customizeConnector(connector);
                return connector;
            }
        };
        // By default each start takes new temporary folders, which a kill leaves behind.
        Path base = dataDir.path().resolve("tomcat");
        factory.setBaseDirectory(base.toFile());
        // Its files are served, and by default it is any public/ or static/ in the working directory.
        factory.setDocumentRoot(Files.createDirectories(base.resolve("empty")).toFile());
        factory.setProtocol(SocketAwareProtocol.class.getName());
        // A log's name may have a backslash. On every other route, the security filter refuses it.
        factory.addConnectorCustomizers(connector ->
                connector.setEncodedReverseSolidusHandling(EncodedSolidusHandling.PASS_THROUGH.getValue()));
        // 100 Continue waits until a route reads the body, so that a refused client need not send it.
        factory.addConnectorCustomizers(connector -> connector.setProperty(
                "continueResponseTiming", ContinueResponseTiming.ON_REQUEST_BODY_READ.toString()));
        return factory;
    }

    @Bean
    @ConditionalOnBean(ManagementPort.class)
    @FilterRegistration(order = Ordered.HIGHEST_PRECEDENCE + 1)
    Filter portSeparation(ManagementPort management, FilterErrorWriter refusals) {
        return management.separation(refusals);
    }
}

package dev.heddle.agent.localize.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.disk.SafeFiles;
import java.io.IOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.client5.http.ContextBuilder;
import org.apache.hc.client5.http.DnsResolver;
import org.apache.hc.client5.http.SchemePortResolver;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.DefaultHttpClientConnectionOperator;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.io.HttpClientConnectionOperator;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.net.URIAuthority;
import org.jspecify.annotations.Nullable;

/** One GET on its own connection. The HTTP library is loaded on first use, and leaves no thread running. */
final class HttpDownloadRequest implements AutoCloseable {
    private static final ConnectionConfig TIMEOUTS = ConnectionConfig.custom()
            .setConnectTimeout(10, TimeUnit.SECONDS)
            .setSocketTimeout(30, TimeUnit.SECONDS)
            .build();
    private static final Http1Config HEADER_LIMITS = Http1Config.custom()
            .setMaxLineLength(16 * 1024)
            .setMaxHeaderCount(128)
            .build();

    /** As in curl. */
    private static final int DEFAULT_PROXY_PORT = 1080;

    private final FetchCancellation cancellation;
    private final HttpHost host;
    private final HttpGet request;
    private final ContextBuilder context = ContextBuilder.create();
    private final @Nullable HttpHost proxy;
    private final CloseableHttpClient client;

    HttpDownloadRequest(URI url, ProxyRules proxies, Account account, FetchCancellation cancellation)
            throws IOException {
        this.cancellation = cancellation;
        host = Urls.host(url, -1);
        request = new HttpGet(url);
        request.setAuthority(new URIAuthority(host));
        request.setHeader("Accept", "*/*");
        Optional<String> proxyUrl = proxies.forHost(host.getSchemeName(), host.getHostName());
        proxy = proxyUrl.isPresent() ? useProxy(proxyUrl.get()) : null;
        // The user could read a proxy's password from a connection of their own.
        boolean asUser = account.isOther()
                && (proxyUrl.isEmpty() || Urls.login(Urls.parse(proxyUrl.get())).isEmpty());
        client = HttpClients.custom()
                .setConnectionManager((asUser
                                ? connectingAs(account, cancellation)
                                : PoolingHttpClientConnectionManagerBuilder.create())
                        .setDefaultConnectionConfig(TIMEOUTS)
                        .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                                .http1Config(HEADER_LIMITS)
                                .build())
                        .setTlsSocketStrategy(tls())
                        .build())
                .setDefaultRequestConfig(
                        RequestConfig.custom().setProtocolUpgradeEnabled(false).build())
                .setProxy(proxy)
                .setUserAgent("heddle")
                .disableRedirectHandling()
                .disableAutomaticRetries()
                .disableContentCompression()
                .disableCookieManagement()
                .build();
    }

    void header(String name, String value) {
        request.setHeader(name, value);
    }

    void logIn(UsernamePasswordCredentials login) {
        String pair = login.getUserName() + ":" + new String(login.getUserPassword());
        header("Authorization", "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
    }

    /** The answer can be read until this call is closed or the transfer is aborted. */
    ClassicHttpResponse send() throws IOException {
        cancellation.onAbort(request::cancel);
        try {
            return client.executeOpen(host, request, context.build());
        } catch (SSLHandshakeException | SSLPeerUnverifiedException e) {
            cancellation.check();
            throw new IOException("no TLS connection to " + this + ": " + e.getMessage(), e);
        } catch (UnknownHostException e) {
            throw new FetchCancellation.RetryableException(
                    (proxy == null ? "the host " + host.getHostName() : "the proxy " + proxy.getHostName())
                            + " is unknown");
        } catch (IOException | IllegalStateException e) {
            // The second is how the client reports some cancellations.
            throw new FetchCancellation.RetryableException("no answer from " + this + ": " + SafeFiles.describe(e));
        }
    }

    /** Drops the connection, without reading the rest of the answer. */
    @Override
    public void close() {
        client.close(CloseMode.IMMEDIATE);
    }

    @Override
    public String toString() {
        return host.getHostName() + (proxy == null ? "" : " (through the proxy " + proxy.toHostString() + ")");
    }

    private static PoolingHttpClientConnectionManagerBuilder connectingAs(
            Account account, FetchCancellation cancellation) {
        return new PoolingHttpClientConnectionManagerBuilder() {
            @Override
            protected HttpClientConnectionOperator createConnectionOperator(
                    SchemePortResolver ports, DnsResolver names, TlsSocketStrategy tls) {
                return new DefaultHttpClientConnectionOperator(
                        socks -> new UserSocket(account, cancellation),
                        ports,
                        names,
                        scheme -> scheme.equals("https") ? tls : null);
            }
        };
    }

    private HttpHost useProxy(String text) throws IOException {
        String fault = "the agent's " + host.getSchemeName() + "_proxy is not a URL like http://proxy:3128";
        if (!text.matches("(?is)https?://.*")) {
            throw new IOException(fault);
        }
        try {
            URI url = Urls.parse(text);
            HttpHost found = Urls.host(url, url.getScheme().equalsIgnoreCase("https") ? -1 : DEFAULT_PROXY_PORT);
            Urls.login(url).ifPresent(login -> context.preemptiveBasicAuth(found, login));
            return found;
        } catch (IOException e) {
            throw new IOException(fault, e);
        }
    }

    /** The JVM's trusted certificates. The client compares the names, because the JVM refuses any with an underscore. */
    private static TlsSocketStrategy tls() throws IOException {
        try {
            return new DefaultClientTlsStrategy(
                    SSLContext.getDefault(), HostnameVerificationPolicy.CLIENT, new DefaultHostnameVerifier());
        } catch (NoSuchAlgorithmException e) {
            throw new IOException("the agent's trust store cannot be used: " + e.getMessage(), e);
        }
    }
}

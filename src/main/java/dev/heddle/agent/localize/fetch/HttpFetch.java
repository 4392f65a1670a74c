package dev.heddle.agent.localize.fetch;

import dev.heddle.agent.account.Account;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** Downloads over http and https, with redirects, retries, and revalidation of a cached copy. */
public final class HttpFetch {
    private static final int MAX_REDIRECTS = 10;
    private static final int MAX_ETAG_CHARS = 1024;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final Set<Integer> RETRYABLE = Set.of(408, 429, 500, 502, 503, 504);

    private final URI first;
    private final ProxyRules proxies;
    private final Account account;
    private final DownloadTarget download;

    private @Nullable CacheValidator cached;
    private FetchResult result = FetchResult.UNCHANGED;

    /** {@code cached} is the validator of the node's cached copy, if it has one. {@code account} makes the connections. */
    public HttpFetch(
            FileSource source,
            @Nullable CacheValidator cached,
            ProxyRules proxies,
            Account account,
            DownloadTarget download)
            throws IOException {
        this.first = Urls.parse(source.text());
        this.cached = cached;
        this.proxies = proxies;
        this.account = account;
        this.download = download;
    }

    public FetchResult fetch() throws IOException {
        download.cancellation().retrying(this::follow);
        return result;
    }

    private void follow() throws IOException {
        URI url = first;
        for (int redirects = 0; url != null; redirects++) {
            if (redirects > MAX_REDIRECTS) {
                throw new IOException("it was redirected more than " + MAX_REDIRECTS + " times");
            }
            download.cancellation().check();
            url = get(url);
        }
    }

    /** Returns the URL to ask next, or null once there is a result. */
    private @Nullable URI get(URI url) throws IOException {
        String urlDigest = DigestUtils.sha256Hex(url.toString());
        CacheValidator known = cached != null && cached.urlDigest().equals(urlDigest) ? cached : null;
        try (HttpDownloadRequest call = new HttpDownloadRequest(url, proxies, account, download.cancellation())) {
            Urls.login(originOf(url).equals(originOf(first)) ? first : url).ifPresent(call::logIn);
            if (known != null) {
                askIfChanged(call, known);
            }
            ClassicHttpResponse answer = call.send();
            int status = answer.getCode();
            String location = header(answer, "Location");
            if (status == HttpStatus.SC_OK) {
                save(answer.getEntity());
                result = new FetchResult(true, validatorOf(answer, urlDigest));
                return null;
            }
            if (status == HttpStatus.SC_NOT_MODIFIED && known != null) {
                // A file that was replaced by an older one is "not modified since" too.
                String modified = header(answer, "Last-Modified");
                if (known.etag() != null || modified == null || modified.equals(known.lastModified())) {
                    return null;
                }
                cached = null;
                return url;
            }
            if (REDIRECTS.contains(status) && location != null) {
                return redirect(url, location);
            }
            String refusal = call + " answered HTTP " + status;
            throw RETRYABLE.contains(status)
                    ? new FetchCancellation.RetryableException(refusal, retryAfter(answer))
                    : new IOException(refusal);
        }
    }

    private void save(@Nullable HttpEntity body) throws IOException {
        if (body == null) {
            download.save(InputStream.nullInputStream(), 0);
        } else {
            download.save(body.getContent(), body.getContentLength());
        }
    }

    private static void askIfChanged(HttpDownloadRequest call, CacheValidator known) {
        // A caching proxy must ask the server too.
        call.header("Cache-Control", "max-age=0");
        if (known.etag() != null) {
            call.header("If-None-Match", known.etag());
        } else if (known.lastModified() != null) {
            call.header("If-Modified-Since", known.lastModified());
        }
    }

    private static @Nullable CacheValidator validatorOf(HttpResponse answer, String urlDigest) {
        String etag = header(answer, "ETag");
        if (etag != null && etag.length() <= MAX_ETAG_CHARS) {
            return new CacheValidator(urlDigest, etag, null);
        }
        // A second change within the second of the download would keep the same date.
        Instant modified = DateUtils.parseStandardDate(answer, "Last-Modified");
        return modified != null && !modified.plusSeconds(1).isAfter(timeOf(answer))
                ? new CacheValidator(urlDigest, null, header(answer, "Last-Modified"))
                : null;
    }

    private static @Nullable Duration retryAfter(HttpResponse answer) {
        String seconds = header(answer, "Retry-After");
        if (seconds != null && seconds.matches("[0-9]{1,12}")) {
            return Duration.ofSeconds(Long.parseLong(seconds));
        }
        Instant date = DateUtils.parseStandardDate(answer, "Retry-After");
        return date == null ? null : Duration.between(timeOf(answer), date);
    }

    /** By the server's clock, which may differ from the node's. */
    private static Instant timeOf(HttpResponse answer) {
        return Objects.requireNonNullElseGet(DateUtils.parseStandardDate(answer, "Date"), Instant::now);
    }

    private static @Nullable String header(HttpResponse answer, String name) {
        Header header = answer.getFirstHeader(name);
        return header == null ? null : header.getValue();
    }

    private static URI redirect(URI from, String location) throws IOException {
        URI to = Urls.resolve(from, location);
        if (!"https".equalsIgnoreCase(to.getScheme()) && !from.getScheme().equalsIgnoreCase(to.getScheme())) {
            throw new IOException(
                    "it was redirected from " + from.getScheme() + " to " + to.getScheme() + ", which is not followed");
        }
        return to;
    }

    private static HttpHost originOf(URI url) throws IOException {
        return Urls.host(url, url.getScheme().equalsIgnoreCase("https") ? 443 : 80);
    }
}

#include "http/tls.h"

#include "http/keystore.h"
#include "util/os.h"
#include "util/process.h"

#include <glob.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <string.h>

#define SYSTEM_DIR "/etc/ssl/certs"
#define TRUST_CURE "name the CA's file in whdfs.tls.ca, or use the cluster's ssl-client.xml"
#define tls_fail(err, code, peer, format, ...)                                                     \
    wh_fail(err, code, "TLS with %s failed: " format, peer, __VA_ARGS__)

typedef struct wh_tls {
    wh_tls_source source;
    X509_STORE *trust;
    wh_keystore identity;
} wh_tls;

/* The program may run on another system than the one that built it. */
static const char *const system_bundles[] = {
    "/etc/ssl/certs/ca-certificates.crt", /* Debian, Alpine, Arch */
    "/etc/pki/tls/certs/ca-bundle.crt",   /* Red Hat */
    "/etc/ssl/ca-bundle.pem",             /* SUSE */
    "/etc/ssl/cert.pem",
};

static int trust_file(X509_STORE *trust, const wh_store_source *source, whdfs_error *err)
{
    wh_keystore file;
    int rc = wh_keystore_read(&file, source, false, err);

    for (int i = 0; !rc && i < sk_X509_num(file.certificates); i++) {
        X509 *certificate = sk_X509_value(file.certificates, i);

        X509_check_purpose(certificate, -1, 0); /* fills its cache, before threads share it */
        if (!X509_STORE_add_cert(trust, certificate))
            rc = wh_no_memory(err);
    }
    wh_keystore_free(&file);
    return rc;
}

static bool has_hashed_directory(void)
{
    glob_t found;

    if (glob(SYSTEM_DIR "/????????.0", GLOB_NOSORT, nullptr, &found) != 0)
        return false;
    globfree(&found);
    return true;
}

/* From a directory of hashed names, only the one CA that is needed gets parsed. */
static int trust_system(X509_STORE *trust, whdfs_error *err)
{
    const char *file = getenv("SSL_CERT_FILE");
    const char *dir = getenv("SSL_CERT_DIR");

    file = file && *file ? file : nullptr;
    dir = dir && *dir ? dir : nullptr;
    if (!file && !dir && has_hashed_directory())
        dir = SYSTEM_DIR;
    for (size_t i = 0; !file && !dir && i < WH_COUNT(system_bundles); i++)
        if (wh_os_exists(system_bundles[i]))
            file = system_bundles[i];
    if (dir && !X509_STORE_load_locations(trust, nullptr, dir))
        return wh_no_memory(err);
    if (!file)
        return WHDFS_OK;
    return trust_file(
        trust, &(wh_store_source){.path = (char *)file, .password_setting = "whdfs.tls.ca"}, err);
}

static int load(wh_tls *tls, const wh_http_options *options, whdfs_error *err)
{
    const char *library = curl_version_info(CURLVERSION_NOW)->ssl_version;
    const wh_tls_source *source = &tls->source;
    int rc;

    /* Any other would hand our callback something that is no SSL_CTX. */
    if (!library || !wh_starts_with(library, "OpenSSL"))
        return wh_fail(err, WHDFS_ENOTSUP, "TLS needs a libcurl that is built with OpenSSL");
    if ((rc = wh_tls_source_read(&tls->source, options->config, options->settings, err)))
        return rc;
    if (!(tls->trust = X509_STORE_new()))
        return wh_no_memory(err);
    /* As in Java, whatever is in the store is trusted, root or not. */
    X509_STORE_set_flags(tls->trust, X509_V_FLAG_PARTIAL_CHAIN);
    rc = source->trust.path ? trust_file(tls->trust, &source->trust, err)
                            : trust_system(tls->trust, err);
    if (!rc && source->identity.path)
        rc = wh_keystore_read(&tls->identity, &source->identity, true, err);
    return rc;
}

void wh_tls_free(wh_tls *tls)
{
    if (!tls)
        return;
    wh_tls_source_free(&tls->source);
    X509_STORE_free(tls->trust);
    wh_keystore_free(&tls->identity);
    free(tls);
}

static int note_request(SSL *, void *connection)
{
    ((wh_connection *)connection)->awaits_verdict = true;
    return 1;
}

static CURLcode set_up_context(CURL *, void *context, void *connection)
{
    const wh_tls *tls = ((wh_connection *)connection)->tls;
    const wh_keystore *identity = &tls->identity;
    bool is_ok;

    SSL_CTX_set1_cert_store(context, tls->trust);
    SSL_CTX_set_cert_cb(context, note_request, connection);
    if (!identity->key)
        return CURLE_OK;
    is_ok = SSL_CTX_use_certificate(context, sk_X509_value(identity->certificates, 0)) &&
            SSL_CTX_use_PrivateKey(context, identity->key);
    for (int i = 1; is_ok && i < sk_X509_num(identity->certificates); i++)
        is_ok = SSL_CTX_add1_chain_cert(context, sk_X509_value(identity->certificates, i));
    return is_ok ? CURLE_OK : CURLE_SSL_CERTPROBLEM;
}

int wh_tls_apply(wh_connection *connection, wh_http *http, whdfs_error *err)
{
    CURL *easy = connection->easy;
    wh_tls *tls = http->tls;

    if (!tls) {
        wh_tls *loaded = calloc(1, sizeof(*loaded));
        int rc;

        wh_process_hold_forks();
        rc = loaded ? load(loaded, &http->options, err) : wh_no_memory(err);
        wh_process_allow_forks();
        /* Of threads that start at once, the first one's serves all. */
        if (!rc && atomic_compare_exchange_strong(&http->tls, &tls, loaded))
            tls = loaded;
        else
            wh_tls_free(loaded);
        if (rc)
            return rc;
    }
    curl_easy_setopt(easy, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, tls->source.checks_name ? 2L : 0L);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, set_up_context);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, connection);
    connection->tls = tls;
    return WHDFS_OK;
}

static int refuse_certificate(const wh_tls *tls, CURL *easy, const char *peer, const char *text,
                              whdfs_error *err)
{
    const char *store = tls->source.trust.path ? tls->source.trust.path : "the system's CAs";
    long verdict = X509_V_OK;

    curl_easy_getinfo(easy, CURLINFO_SSL_VERIFYRESULT, &verdict);
    /* The name is checked after the chain has passed, and leaves no verdict of OpenSSL's. */
    if (verdict == X509_V_OK || verdict == X509_V_ERR_UNSPECIFIED)
        return tls_fail(err, WHDFS_EAUTH, peer,
                        "its certificate is for another name (%s); use the name that it holds",
                        text);
    if (verdict == X509_V_ERR_CERT_HAS_EXPIRED || verdict == X509_V_ERR_CERT_NOT_YET_VALID)
        return tls_fail(err, WHDFS_EAUTH, peer, "%s; check this host's clock, or have it renewed",
                        X509_verify_cert_error_string(verdict));
    return tls_fail(err, WHDFS_EAUTH, peer,
                    "its certificate is not trusted by %s (%s); " TRUST_CURE, store,
                    X509_verify_cert_error_string(verdict));
}

/* With TLS 1.3 a refusal comes after the handshake, where a reset can overtake it. */
static int blame_our_certificate(const wh_tls *tls, const char *peer, const char *text,
                                 whdfs_error *err)
{
    int code = strstr(text, "alert") ? WHDFS_EAUTH : WHDFS_ENETWORK;

    if (tls->identity.key)
        return tls_fail(err, code, peer, "it hung up on seeing the client certificate in %s (%s)",
                        tls->source.identity.path, text);
    return tls_fail(err, code, peer,
                    "it wants a client certificate (%s); set whdfs.tls.cert, or "
                    "hadoop.ssl.require.client.cert with ssl-client.xml",
                    text);
}

int wh_tls_failure(const wh_connection *connection, CURLcode result, const char *peer,
                   const char *text, whdfs_error *err)
{
    const wh_tls *tls = connection->tls;

    if (!tls)
        return WHDFS_OK;
    if (result == CURLE_PEER_FAILED_VERIFICATION)
        return refuse_certificate(tls, connection->easy, peer, text, err);
    if (result == CURLE_SSL_CERTPROBLEM)
        return wh_fail(err, WHDFS_ECONFIG, "TLS cannot use %s: its key or signature is too weak",
                       tls->source.identity.path);
    if (connection->awaits_verdict)
        return blame_our_certificate(tls, peer, text, err);
    if (result == CURLE_SSL_CONNECT_ERROR && strstr(text, "wrong version number"))
        return tls_fail(err, WHDFS_ECONFIG, peer, "that port speaks plain HTTP; %s",
                        "use http://, or the server's HTTPS port");
    if (result == CURLE_SSL_CONNECT_ERROR)
        return tls_fail(err, WHDFS_ENETWORK, peer, "%s", text);
    return WHDFS_OK;
}

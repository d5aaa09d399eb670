//! What the model's download and the providers' requests have in common.

use ureq::{config::ConfigBuilder, tls, typestate::AgentScope};

/// An HTTP client's settings that trust the system's certificates.
pub(crate) fn config() -> ConfigBuilder<AgentScope> {
    #[expect(
        deprecated,
        reason = "it lacks only post-quantum key exchange, and the other provider needs CMake"
    )]
    let crypto = rustls::crypto::ring::default_provider();
    let tls = tls::TlsConfig::builder()
        .root_certs(tls::RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(crypto.into());
    ureq::Agent::config_builder().tls_config(tls.build())
}

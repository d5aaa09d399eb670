//! What the model's download and the providers' requests have in common.

use std::{env, net::IpAddr};

use ureq::{Proxy, config::ConfigBuilder, http::Uri, tls, typestate::AgentScope};
use waymark_protocol::{Error, Result};

/// An HTTP client's settings that trust the system's certificates and use the proxy for `address`.
pub(crate) fn config(address: &Uri) -> Result<ConfigBuilder<AgentScope>> {
    #[expect(
        deprecated,
        reason = "it lacks only post-quantum key exchange, and the other provider needs CMake"
    )]
    let crypto = rustls::crypto::ring::default_provider();
    let tls = tls::TlsConfig::builder()
        .root_certs(tls::RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(crypto.into());
    let proxy = proxy_for(address, |name| Some(env::var_os(name)?.to_string_lossy().into_owned()))?;
    Ok(ureq::Agent::config_builder().tls_config(tls.build()).proxy(proxy))
}

/// Words to add to a failure, which may be the proxy's and not the server's.
pub(crate) fn route(agent: &ureq::Agent, address: &Uri) -> String {
    let proxy = agent.config().proxy().filter(|proxy| !proxy.is_no_proxy(address));
    proxy
        .map(|proxy| format!(" through the proxy {}:{}", proxy.host(), proxy.port()))
        .unwrap_or_default()
}

/// ureq's own choice puts `ALL_PROXY` first, and goes direct if it cannot read a variable.
fn proxy_for(address: &Uri, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Proxy>> {
    if is_local(address) {
        return Ok(None);
    }
    let setting = |name: &str| {
        [name.to_owned(), name.to_uppercase()].into_iter().find_map(|name| {
            let value = variable(&name)?.trim().to_owned();
            (!value.is_empty()).then_some((name, value))
        })
    };
    let names = match address.scheme_str() {
        Some("http") => ["http_proxy", "all_proxy", "https_proxy"],
        _ => ["https_proxy", "all_proxy", "http_proxy"],
    };
    let Some((name, value)) = names.into_iter().find_map(setting) else {
        return Ok(None);
    };
    // The value may hold a password, so it is not quoted.
    let invalid = |_| {
        Error::invalid(format!("{name} is not the address of a proxy"))
            .hint("write it like http://host:3128 or socks5h://host:1080, or unset it")
    };
    let given = Proxy::new(&value).map_err(invalid)?;
    let mut proxy = Proxy::builder(given.protocol()).host(given.host()).port(given.port());
    if let Some(user) = given.username() {
        proxy = proxy.username(user).password(given.password().unwrap_or_default());
    }
    let (_, exempt) = setting("no_proxy").unwrap_or_default();
    for host in exempt.split([',', ' ']).filter(|host| !host.is_empty()) {
        // As for curl, a name stands for the hosts below it too.
        proxy = proxy.no_proxy(host).no_proxy(&format!(".{host}"));
    }
    proxy.build().map(Some).map_err(invalid)
}

fn is_local(address: &Uri) -> bool {
    let host = address.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(address: &str, variables: &[(&str, &str)]) -> Option<Proxy> {
        let address = address.parse().unwrap();
        let variable = |name: &str| {
            variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).into())
        };
        proxy_for(&address, variable).unwrap().filter(|proxy| !proxy.is_no_proxy(&address))
    }

    #[test]
    fn the_schemes_own_proxy_comes_first_and_only_exempt_hosts_go_direct() {
        let variables = [
            ("ALL_PROXY", "socks5://all:1"),
            ("https_proxy", "me:p%40ss@secure:2"),
            ("http_proxy", ""),
            ("no_proxy", "a.test, corp.test,"),
        ];
        let secure = chosen("https://hub.test", &variables).unwrap();
        assert_eq!((secure.host(), secure.port(), secure.password()), ("secure", 2, Some("p@ss")));
        assert_eq!(chosen("http://notcorp.test", &variables).unwrap().host(), "all");
        for direct in
            ["https://corp.test", "https://hub.corp.test", "http://[::1]:8", "http://localhost"]
        {
            assert!(chosen(direct, &variables).is_none(), "{direct}");
        }
    }
}

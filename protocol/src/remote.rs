//! One name for all the ways of writing a git remote: `host/path`, or the absolute path of a local one.

use std::path::Path;

use crate::paths;

/// Hosts of which people make aliases by adding a word, as in `github.com-work`.
const FORGES: [&str; 5] =
    ["github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "ssh.dev.azure.com"];

/// A relative path is read from `folder`. `real_host` gives the host that an alias stands for.
pub fn name(url: &str, folder: &Path, real_host: impl Fn(&str) -> Option<String>) -> String {
    let trim = |path: &str| {
        let path = path.trim_end_matches(['/', '\\']);
        path.strip_suffix(".git").unwrap_or(path).trim_end_matches(['/', '\\']).to_owned()
    };
    let location = match url.split_once("://") {
        Some(("file", _)) => None,
        // The last `@` ends the credentials, even if a password holds a `/`.
        Some((_, rest)) => rest.rsplit('@').next().and_then(|rest| rest.split_once('/')),
        None => url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/')),
    };
    match location {
        Some((authority, path)) => {
            let host = authority.rsplit('@').next().and_then(|host| host.split(':').next());
            let host = host.unwrap_or_default().to_lowercase();
            let path = path.split(['?', '#']).next().unwrap_or(path).trim_start_matches('/');
            let host = real_host(&host).unwrap_or(host);
            usual_form(&format!("{host}/{}", trim(&path.to_lowercase())))
        }
        None if url.contains('@') && url.contains("://") => {
            trim(url.rsplit('@').next().unwrap_or_default())
        }
        None => {
            let path = Path::new(url.strip_prefix("file://").unwrap_or(url));
            let path = folder.join(paths::expand_home(path).as_deref().unwrap_or(path));
            trim(&paths::real_path(&path).unwrap_or(path).to_string_lossy())
        }
    }
}

/// Evens out the hosts and paths under which a service offers one repository.
pub fn usual_form(name: &str) -> String {
    let Some((host, path)) = name.split_once('/').filter(|(host, _)| host.contains('.')) else {
        return name.to_owned();
    };
    let bare = ["www.", "ssh.", "altssh."].iter().find_map(|prefix| host.strip_prefix(prefix));
    let is_it = |forge: &&str| {
        let rest = host.strip_prefix(forge).or_else(|| bare?.strip_prefix(forge));
        rest.is_some_and(|rest| {
            rest.is_empty() || (rest.starts_with(['-', '_']) && !rest.contains('.'))
        })
    };
    let host = FORGES.into_iter().find(is_it).unwrap_or(host);
    let azure = |owner: &str, project: &str, repository: &str| {
        format!("dev.azure.com/{owner}/{project}/_git/{repository}")
    };
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    match (host, host.strip_suffix(".visualstudio.com"), &parts[..]) {
        (
            "ssh.dev.azure.com" | "vs-ssh.visualstudio.com",
            _,
            ["v3", owner, project, repository],
        ) => azure(owner, project, repository),
        ("dev.azure.com", _, [owner, "_git", repository]) => azure(owner, repository, repository),
        (_, Some(owner), ["_git", repository] | ["defaultcollection", "_git", repository]) => {
            azure(owner, repository, repository)
        }
        (_, Some(owner), [.., project, "_git", repository]) => azure(owner, project, repository),
        // Bitbucket Data Center puts this before the path over HTTP only.
        (_, _, ["scm", project, repository]) if !FORGES.contains(&host) => {
            format!("{host}/{project}/{repository}")
        }
        _ => format!("{host}/{}", parts.join("/")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(url: &str) -> String {
        name(url, Path::new("/code"), |_| None)
    }

    #[test]
    fn every_spelling_of_a_remote_is_one_name_without_credentials() {
        for url in [
            "https://github.com/Red/Web.GIT",
            "https://user:pa/ss@www.github.com/red/web/",
            "git@github.com-work:red/web.git",
            "ssh://git@ssh.github.com:443/red/web",
            "https://github.com/red/web?token=x",
        ] {
            assert_eq!(named(url), "github.com/red/web", "{url}");
        }
        for url in [
            "https://red@dev.azure.com/red/_git/web",
            "git@ssh.dev.azure.com:v3/red/web/web",
            "https://red.visualstudio.com/DefaultCollection/_git/web",
            "https://red.visualstudio.com/DefaultCollection/web/_git/web",
            "red@vs-ssh.visualstudio.com:v3/red/web/web",
        ] {
            assert_eq!(named(url), "dev.azure.com/red/web/_git/web", "{url}");
        }
    }

    #[test]
    fn a_host_that_only_begins_like_another_is_its_own() {
        for host in ["github.com-mirror.example.org", "github.company.com", "git.corp-a"] {
            assert_eq!(named(&format!("git@{host}:red/web")), format!("{host}/red/web"));
        }
    }
}

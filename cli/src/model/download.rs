//! Fetches one of the model's files.

use std::{env, io::Read, time::Duration};

use indicatif::{ProgressBar, ProgressStyle};
use ureq::http::Uri;
use waymark_protocol::{
    Error, Result,
    model::{ModelFile, REPOSITORY, REVISION},
};

/// Short, because `waymark install` waits for this when the machine is offline.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(30);
const BODY_TIMEOUT: Duration = Duration::from_secs(15 * 60);

pub(super) fn download(file: &ModelFile) -> Result<Vec<u8>> {
    let endpoint = env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.trim().is_empty());
    let endpoint =
        endpoint.as_deref().unwrap_or("https://huggingface.co").trim().trim_end_matches('/');
    let address = format!("{endpoint}/{REPOSITORY}/resolve/{REVISION}/{}", file.path_in_repository);
    let address: Uri = address.parse().map_err(|_| {
        Error::invalid("HF_ENDPOINT is not an address").hint("write it like https://huggingface.co")
    })?;
    let agent = agent(&address)?;
    let route = crate::http::route(&agent, &address);
    let failed = |cause: &dyn std::fmt::Display| {
        Error::external(format!("cannot download {} of the model{route}: {cause}", file.name)).hint(
            "run `waymark model install` again later, or give it the files with `--from DIR`; \
             until then searches go by keywords",
        )
    };

    let response = agent.get(&address).call().map_err(|cause| failed(&cause))?;
    // It draws nothing unless standard error is a terminal.
    let bar = ProgressBar::new(file.bytes)
        .with_message(file.name)
        .with_finish(indicatif::ProgressFinish::AndClear);
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left");
    bar.set_style(style.map_err(Error::internal)?);
    let mut bytes = Vec::new();
    let body = response.into_body().into_reader().take(file.bytes + 1);
    bar.wrap_read(body).read_to_end(&mut bytes).map_err(|cause| failed(&cause))?;
    if !file.is(&bytes) {
        return Err(failed(&"what arrived does not match its checksum"));
    }
    Ok(bytes)
}

fn agent(address: &Uri) -> Result<ureq::Agent> {
    Ok(crate::http::config(address)?
        .timeout_resolve(Some(CONNECT_TIMEOUT))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_recv_response(Some(RESPONSE_TIMEOUT))
        .timeout_recv_body(Some(BODY_TIMEOUT))
        .build()
        .into())
}

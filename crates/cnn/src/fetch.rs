//! Pretrained weights, through the cache that Hugging Face's own clients use.

use hereabouts_core::Backbone;
use std::env::var_os;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;
use ureq::tls::{RootCerts, TlsConfig};

const FILE: &str = "model.safetensors";
/// Ten times the largest.
const MAX_BYTES: u64 = 500_000_000;

/// The file of a backbone's weights, fetched unless it is in the cache.
pub fn cached(backbone: Backbone) -> Result<PathBuf, String> {
    let repository = match backbone {
        Backbone::MobileNetV3Small => "timm/mobilenetv3_small_100.lamb_in1k",
        Backbone::MobileNetV3Large => "timm/mobilenetv3_large_100.ra_in1k",
        Backbone::ResNet18 => "timm/resnet18.a1_in1k",
        Backbone::VggF => {
            return Err("VGG-F's weights are not free to hand on: convert imagenet-vgg-f.mat with scripts/convert_vgg_f.py, and give the result as `weights`".into());
        }
    };
    let folder = hub_folder().join(format!("models--{}", repository.replace('/', "--")));
    let revision = fs::read_to_string(folder.join("refs/main")).unwrap_or_default();
    let path = folder.join("snapshots").join(revision.trim()).join(FILE);
    if path.exists() {
        return Ok(path);
    }
    let endpoint = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let url = format!("{}/{repository}/resolve/main/{FILE}", endpoint.trim_end_matches('/'));
    download(&url, &folder).map_err(|cause| {
        format!(
            "the pretrained weights cannot be fetched ({cause}); download {url} on another machine and give that file \
             as `weights`, or copy that machine's cache of it to {}",
            folder.display()
        )
    })
}

fn hub_folder() -> PathBuf {
    let under = |variable: &str, rest: &str| {
        var_os(variable).filter(|value| !value.is_empty()).map(|value| Path::new(&value).join(rest))
    };
    (under("HF_HUB_CACHE", "")
        .or_else(|| under("HF_HOME", "hub"))
        .or_else(|| under("XDG_CACHE_HOME", "huggingface/hub")))
    .unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".cache/huggingface/hub"))
}

fn download(url: &str, folder: &Path) -> Result<PathBuf, Box<dyn Error>> {
    if var_os("HF_HUB_OFFLINE")
        .is_some_and(|value| ["1", "on", "yes", "true"].iter().any(|yes| value.eq_ignore_ascii_case(yes)))
    {
        return Err("HF_HUB_OFFLINE is set".into());
    }
    let config = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(Duration::from_secs(20)))
        .timeout_global(Some(Duration::from_secs(1800)));
    let agent = config.build().new_agent();
    // Only the first answer names the revision; it then redirects to the file.
    let first = agent.head(url).config().max_redirects(0).build().call()?;
    let revision = first.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
    let revision = revision
        .filter(|name| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .ok_or("the server named no revision")?;
    let bytes = agent.get(url).call()?.body_mut().with_config().limit(MAX_BYTES).read_to_vec()?;
    safetensors::SafeTensors::deserialize(&bytes)?;
    let path = folder.join("snapshots").join(revision).join(FILE);
    for (path, contents) in [(&path, bytes.as_slice()), (&folder.join("refs/main"), revision.as_bytes())] {
        fs::create_dir_all(path.with_file_name(""))?;
        let unfinished = path.with_extension(format!("{}.incomplete", std::process::id()));
        fs::write(&unfinished, contents)?;
        fs::rename(unfinished, path)?;
    }
    Ok(path)
}

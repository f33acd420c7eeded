//! The options of `reproduce`, and the protocol that they run.

use crate::failure::Failure;
use crate::settings::choice;
use clap::{Args, Subcommand};
use hereabouts::{Device, Progress};
use hereabouts_experiments::{Findings, Protocol, RoomSources, Scale};
use std::path::PathBuf;

#[derive(Args)]
pub struct Reproduce {
    #[command(subcommand)]
    paper: Paper,
    /// The folder for the views and the finished stages; a second run resumes from it
    #[arg(long, short, global = true, value_name = "DIR", default_value = "hereabouts-papers")]
    output: PathBuf,
    /// Finish in five minutes, on fewer views and epochs
    #[arg(long, global = true, conflicts_with = "full")]
    quick: bool,
    /// Cut nothing from the paper's protocol
    #[arg(long, global = true)]
    full: bool,
    /// Sets the worlds and the routes
    #[arg(long, global = true, default_value_t = 0)]
    seed: u64,
    /// Where to train [default: auto]
    #[arg(long, global = true, value_parser = choice::<Device>())]
    device: Option<Device>,
}

#[derive(Subcommand)]
enum Paper {
    /// Shantia et al. (2015): poses from denoising autoencoders
    Autoencoder {
        /// Random starts for each network; the paper used 10
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=100))]
        repeats: u64,
    },
    /// Wozniak et al. (2018): room recognition
    Rooms {
        /// The York data set, as pioneer-day-1 to virtual-me-night-2, each with a folder for each room
        #[arg(long, value_name = "DIR")]
        york: Option<PathBuf>,
        /// The Nao data set, with a folder for each room
        #[arg(long, value_name = "DIR")]
        nao: Option<PathBuf>,
        /// VGG-F's weights, to use the paper's own network
        #[arg(long, value_name = "SAFETENSORS")]
        weights: Option<PathBuf>,
    },
}

impl Reproduce {
    pub fn run(self, progress: &dyn Progress) -> Result<Findings, Failure> {
        let scale = match (self.quick, self.full) {
            (true, _) => Scale::Quick,
            (_, true) => Scale::Full,
            _ => Scale::Standard,
        };
        let protocol =
            Protocol { folder: self.output, scale, seed: self.seed, device: self.device.unwrap_or_default() };
        Ok(match self.paper {
            Paper::Autoencoder { repeats } => {
                hereabouts_experiments::reproduce_autoencoder(&protocol, repeats, progress)?
            }
            Paper::Rooms { york, nao, weights } => hereabouts_experiments::reproduce_rooms(
                &protocol,
                &RoomSources { york, nao, vgg_f: weights },
                progress,
            )?,
        })
    }
}

//! Images inside the page.

use base64::Engine;
use hereabouts_core::{Channels, FloorPlan, Image, Occupancy, Run, Size};
use hereabouts_vision::Resizer;
use image::ImageEncoder;
use maud::{Markup, html};

const THUMBNAIL_PX: usize = 320;

/// A frame's picture over a headline and its name. An unreadable frame gets the words alone.
pub fn figure(run: &Run, frame: usize, headline: &str) -> Markup {
    let name = &run.frames[frame].image;
    html! {
        figure {
            @if let Some(source) = thumbnail(run, frame) { img src=(source) alt=(name); }
            figcaption { b { (headline) } (name) }
        }
    }
}

fn thumbnail(run: &Run, frame: usize) -> Option<String> {
    let (mut image, mut small) = (Image::default(), Image::default());
    run.images.read(frame, Channels::Rgb, &mut image).ok()?;
    let Size { width, height } = image.size();
    let longest = width.max(height).max(THUMBNAIL_PX);
    let [width, height] = [width, height].map(|side| (side * THUMBNAIL_PX).div_ceil(longest));
    Resizer::default().resize(&image, Size { width, height }, &mut small).ok()?;
    Some(data_url("jpeg", &hereabouts_recordings::encode_jpeg(&small).ok()?))
}

pub fn floor_plan(plan: &FloorPlan) -> Option<String> {
    let greys = plan.cells.iter().map(|cell| match cell {
        Occupancy::Free => 255,
        Occupancy::Occupied => 130,
        Occupancy::Unknown => 238,
    });
    let (greys, mut png) = (Vec::from_iter(greys), Vec::new());
    let encoder = image::codecs::png::PngEncoder::new(&mut png);
    (greys.len() == plan.size.area())
        .then(|| {
            encoder.write_image(&greys, plan.size.width as u32, plan.size.height as u32, image::ExtendedColorType::L8)
        })?
        .ok()?;
    Some(data_url("png", &png))
}

fn data_url(kind: &str, bytes: &[u8]) -> String {
    format!("data:image/{kind};base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

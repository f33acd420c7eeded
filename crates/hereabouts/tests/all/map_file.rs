use crate::site::{self, DAY, MAP, camera, query};
use hereabouts::{Calibration, Locator, Map, Silent, locate_run};
use rand::RngExt;
use tempfile::TempDir;

fn bytes_of(map: &Map) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    map.save(folder.path().join("site.map")).unwrap();
    std::fs::read(folder.path().join("site.map")).unwrap()
}

fn open(bytes: &[u8]) -> Result<Map, String> {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("site.map"), bytes).unwrap();
    Map::open(folder.path().join("site.map")).map_err(|error| error.to_string())
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn a_saved_map_holds_everything_and_answers_the_same_on_any_number_of_threads() {
    let (bytes, run) = (bytes_of(&MAP), query(&DAY, &camera()));
    let reopened = open(&bytes).unwrap();
    assert!(reopened.floor_plan() == site::tour().floor_plan.as_ref() && bytes_of(&reopened) == bytes);
    assert!(
        on_threads(1, || locate_run(&reopened, &run, &Silent).unwrap())
            == on_threads(3, || locate_run(&MAP, &run, &Silent).unwrap())
    );
}

#[test]
fn teaching_gives_the_same_bytes_on_any_number_of_threads() {
    let [one, five] = [(1, site::tour()), (5, site::tour())]
        .map(|(threads, run)| on_threads(threads, || bytes_of(&site::teach(run).unwrap())));
    assert!(one == five);
}

#[test]
fn a_damaged_foreign_or_newer_file_is_named_as_such() {
    let whole = bytes_of(&MAP);
    let with = |at: usize, value: u8| [&whole[..at], &[value], &whole[at + 1..]].concat();
    for (bytes, cause) in [
        (Vec::new(), "not a Hereabouts map"),
        (b"image: floor.pgm\nresolution: 0.05\n".into(), "not a Hereabouts map"),
        (with(16, 2), "format version 2"),
        (whole[..20].into(), "cut short"),
        (whole[..whole.len() - 1].into(), "cut short"),
        ([&whole[..], b"\n"].concat(), "past its stated length"),
        (with(60, !whole[60]), "checksum"),
        (with(whole.len() / 2, !whole[whole.len() / 2]), "checksum"),
    ] {
        let message = open(&bytes).unwrap_err();
        assert!(message.contains("site.map") && message.contains(cause), "{message}");
    }
}

#[test]
fn damage_that_passes_the_checksum_never_panics() {
    let (whole, mut random) = (std::fs::read(crate::fixture::path("site.map")).unwrap(), hereabouts_core::seeded(5));
    let (mut opened, mut refused) = (0, 0);
    for round in 0..300 {
        let (mut bytes, reach) = (whole.clone(), [2500, 30_000, whole.len()][round % 3]);
        (0..1 + round % 3 * 20).for_each(|_| bytes[random.random_range(32..reach)] = random.random_range(b'0'..=b'9'));
        let checksum = crc32fast::hash(&bytes[32..]).to_le_bytes();
        bytes[20..24].copy_from_slice(&checksum);
        match open(&bytes) {
            Ok(map) => {
                opened += usize::from(
                    !Locator::new(&map, Calibration::default())
                        .locate_file(crate::fixture::path("query/images/000000.jpg"))
                        .status()
                        .is_empty(),
                )
            }
            Err(_) => refused += 1,
        }
    }
    assert!(opened > 10 && refused > 10, "{opened} {refused}");
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("site.map");
    std::fs::write(&path, "old").unwrap();
    let error = hereabouts::write_atomically(&path, |out| {
        out.write_all(&[0; 100_000]).and(Err(std::io::ErrorKind::StorageFull.into()))
    });
    assert!(error.unwrap_err().to_string().contains("site.map: cannot be written"));
    assert_eq!((std::fs::read_to_string(&path).unwrap(), folder.path().read_dir().unwrap().count()), ("old".into(), 1));
}

//! Both protocols from end to end, at a size that only shows that every step runs and resumes.

use hereabouts::{Device, Silent};
use hereabouts_experiments::{Findings, Protocol, RoomSources, Scale, reproduce_autoencoder, reproduce_rooms};

fn twice(reproduce: impl Fn(&Protocol) -> Findings) -> (Findings, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let protocol = Protocol { folder: folder.path().into(), scale: Scale::Smoke, seed: 0, device: Device::Cpu };
    let findings = reproduce(&protocol);
    assert_eq!(reproduce(&protocol).to_string(), findings.to_string());
    assert!(findings.tables.iter().all(|table| table.rows.iter().all(|row| row.len() == table.rows[0].len())));
    (findings, folder)
}

#[test]
fn the_autoencoder_tables_say_what_was_cut() {
    let (findings, folder) = twice(|protocol| reproduce_autoencoder(protocol, 1, &Silent).unwrap());
    assert_eq!(Vec::from_iter(findings.tables.iter().map(|table| table.rows.len() - 1)), [4, 4, 11, 3]);
    assert!(
        findings.tables[0].notes[0].contains("50 unlabelled views, not 150000")
            && folder.path().join("figure-7.png").exists()
    );
}

#[test]
fn the_room_tables_have_every_experiment() {
    let (findings, _) = twice(|protocol| reproduce_rooms(protocol, &RoomSources::default(), &Silent).unwrap());
    assert_eq!(Vec::from_iter(findings.tables.iter().map(|table| table.rows.len() - 1)), [8, 9]);
    assert!(findings.tables[0].rows[1][6].parse::<f64>().unwrap() > 50.0, "{findings}");
}

//! The lens models, against OpenCV and against their own derivatives.

use hereabouts_core::{LENS_PARAMETERS, Lens, LensError, LensModel, Size, seeded};
use nalgebra::{SVector, Vector2};
use rand::RngExt;

const SIZE: Size = Size { width: 640, height: 480 };

fn lenses() -> [Lens; 3] {
    let lens = |model, terms: &[f64]| Lens::new(SIZE, [500.0, 505.0], [320.5, 236.0], model, terms).unwrap();
    [
        lens(LensModel::PlumbBob, &[-0.2, 0.05, 0.002, -0.003, 0.01]),
        lens(LensModel::RationalPolynomial, &[0.4, 0.05, 0.002, -0.003, 0.01, 0.7, 0.1, 0.02]),
        lens(LensModel::Equidistant, &[-0.03, 0.01, -0.004, 0.001]),
    ]
}

#[test]
fn each_model_agrees_with_opencv() {
    // From cv2.projectPoints and cv2.fisheye.projectPoints.
    let expected = [[553.483260, 94.846484], [547.311380, 98.586644], [545.099198, 99.892886]];
    for (lens, pixel) in lenses().iter().zip(expected) {
        assert!((lens.project(Vector2::new(0.5, -0.3)).pixel - Vector2::from(pixel)).norm() < 1e-5, "{lens:?}");
    }
}

#[test]
fn unprojecting_undoes_projecting_and_derivatives_match_differences() {
    let mut random = seeded(1);
    for lens in lenses() {
        for _ in 0..200 {
            let pixel = Vector2::new(random.random_range(0.0..640.0), random.random_range(0.0..480.0));
            let point = lens.unproject(pixel).unwrap();
            let at = lens.project(point);
            assert!((at.pixel - pixel).norm() < 1e-4);
            for axis in 0..2 {
                let moved = lens.project(point + Vector2::ith(axis, 1e-7)).pixel;
                assert!(((moved - at.pixel) / 1e-7 - at.by_point.column(axis)).norm() < 1e-2);
            }
            for parameter in 0..LENS_PARAMETERS {
                let step = SVector::from_fn(|row, _| if row == parameter { 1e-7 } else { 0.0 });
                let moved = lens.stepped(&step).project(point).pixel;
                assert!(((moved - at.pixel) / 1e-7 - at.by_lens.column(parameter)).norm() < 1e-2);
            }
        }
    }
}

#[test]
fn pixels_past_the_fold_of_the_model_have_no_ray() {
    let lens = Lens::new(SIZE, [300.0; 2], [320.0, 240.0], LensModel::PlumbBob, &[-0.4]).unwrap();
    assert!(lens.unproject(Vector2::new(420.0, 240.0)).is_some());
    assert_eq!(lens.unproject(Vector2::new(639.0, 479.0)), None);
}

#[test]
fn a_resized_lens_keeps_the_image_edges() {
    let (lens, corner) = (lenses()[0], Vector2::new(-0.5, -0.5));
    let half = lens.resized(Size { width: 320, height: 240 });
    assert!((lens.unproject(corner).unwrap() - half.unproject(corner).unwrap()).norm() < 1e-6);
}

#[test]
fn bad_numbers_are_refused() {
    let lens = |focal, terms: &[f64]| Lens::new(SIZE, [focal; 2], [1.0; 2], LensModel::Equidistant, terms);
    assert_eq!(lens(f64::NAN, &[]), Err(LensError::NotFinite));
    assert_eq!(lens(-1.0, &[]), Err(LensError::Focal(-1.0)));
    assert!(matches!(lens(1.0, &[0.1; 5]), Err(LensError::Coefficients { actual: 5, .. })));
}

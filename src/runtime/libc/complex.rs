//! The complex functions whose textbook formulas, which `num-complex` uses, cancel or overflow.
//!
//! The inverse functions and TANH follow W. Kahan, "Branch Cuts for Complex Elementary Functions" (1987).

use num_complex::Complex64;

/// Exact if the root is representable, unlike the polar form that `Complex64::sqrt` uses.
pub fn sqrt(z: Complex64) -> Complex64 {
    if z.im == 0.0 || !z.is_finite() {
        return z.sqrt();
    }
    let larger = (0.5 * z.norm() + 0.5 * z.re.abs()).sqrt();
    let smaller = 0.5 * (z.im.abs() / larger);
    let (re, im) = if z.re >= 0.0 { (larger, smaller) } else { (smaller, larger) };
    Complex64::new(re, im.copysign(z.im))
}

/// The product of `a + bi` and `c + di`. It is infinite if a factor is, even where the formula gives NaN (C17, G.5.1).
pub fn multiply([a, b, c, d]: [f64; 4]) -> Complex64 {
    let factors = [Complex64::new(a, b), Complex64::new(c, d)];
    let product = factors[0] * factors[1];
    if !product.re.is_nan() || !product.im.is_nan() || !factors.iter().any(|z| z.re.is_infinite() || z.im.is_infinite())
    {
        return product;
    }
    let [left, right] = factors.map(|z| {
        let is_infinite = z.re.is_infinite() || z.im.is_infinite();
        let [re, im] = [z.re, z.im].map(|part| match is_infinite || part.is_nan() {
            true => f64::from(part.is_infinite()).copysign(part),
            false => part,
        });
        Complex64::new(re, im)
    });
    left * right * f64::INFINITY
}

/// Smith's division, which scales so that no intermediate result overflows.
pub fn divide_scaled([a, b, c, d]: [f64; 4]) -> Complex64 {
    if c == 0.0 && d == 0.0 {
        Complex64::new(a / c, b / c)
    } else if c.abs() < d.abs() {
        let ratio = c / d;
        Complex64::new(a * ratio + b, b * ratio - a) / (c * ratio + d)
    } else {
        let ratio = d / c;
        Complex64::new(b * ratio + a, b - a * ratio) / (d * ratio + c)
    }
}

/// The square roots of `1 - z` and `1 + z`.
fn compute_square_roots(z: Complex64) -> (Complex64, Complex64) {
    (sqrt(Complex64::new(1.0 - z.re, -z.im)), sqrt(Complex64::new(1.0 + z.re, z.im)))
}

/// Computes `-i function(i z)`, which converts between a circular function and its hyperbolic counterpart.
fn apply_rotated(function: fn(Complex64) -> Complex64, z: Complex64) -> Complex64 {
    let w = function(Complex64::new(-z.im, z.re));
    Complex64::new(w.im, -w.re)
}

pub fn asin(z: Complex64) -> Complex64 {
    let (minus, plus) = compute_square_roots(z);
    Complex64::new(z.re.atan2((minus * plus).re), libm::asinh((minus.conj() * plus).im))
}

pub fn acos(z: Complex64) -> Complex64 {
    let (minus, plus) = compute_square_roots(z);
    Complex64::new(2.0 * minus.re.atan2(plus.re), libm::asinh((plus.conj() * minus).im))
}

pub fn asinh(z: Complex64) -> Complex64 {
    apply_rotated(asin, z)
}

pub fn acosh(z: Complex64) -> Complex64 {
    let w = acos(z);
    Complex64::new(w.im.abs(), w.re.copysign(z.im))
}

pub fn atanh(z: Complex64) -> Complex64 {
    let x = z.re.abs();
    let y = z.im;
    let distance = (1.0 - x).hypot(y);
    let re = 0.25 * (4.0 * (x / distance) / distance).ln_1p();
    Complex64::new(re.copysign(z.re), 0.5 * (2.0 * y).atan2((1.0 - x) * (1.0 + x) - y * y))
}

pub fn atan(z: Complex64) -> Complex64 {
    apply_rotated(atanh, z)
}

pub fn tanh(z: Complex64) -> Complex64 {
    if z.re.abs() > 22.0 {
        return Complex64::new(z.re.signum(), 2.0 * (2.0 * z.im).sin() * (-2.0 * z.re.abs()).exp());
    }
    let tan = z.im.tan();
    let sinh = z.re.sinh();
    let secant_squared = 1.0 + tan * tan;
    Complex64::new(secant_squared * z.re.cosh() * sinh, tan) / (1.0 + secant_squared * sinh * sinh)
}

pub fn tan(z: Complex64) -> Complex64 {
    apply_rotated(tanh, z)
}

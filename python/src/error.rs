//! The library's errors as Python's usual ones, with settings spelled as keywords.

use std::io;

use hideseek::{Choice, Error, Limit, Setting};
use pyo3::exceptions::{
    PyException, PyFileExistsError, PyFileNotFoundError, PyKeyError, PyMemoryError, PyOSError,
    PyOverflowError, PyRuntimeError, PyValueError,
};
use pyo3::prelude::*;

pub type Result<T> = std::result::Result<T, Raised>;

/// An exception that `?` makes from the errors of both sides.
pub struct Raised(PyErr);

impl From<Error> for Raised {
    fn from(error: Error) -> Self {
        Self::at("", &error)
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Raised> for PyErr {
    fn from(Raised(error): Raised) -> Self {
        error
    }
}

impl Raised {
    /// The exception for `error`, with `place` before its message.
    pub fn at(place: &str, error: &Error) -> Self {
        Self::saying(format!("{place}{}", error.worded(keyword)), error)
    }

    /// The exception for a method whose keyword is `fields`, where others have `field`.
    pub fn of_fields(error: Error) -> Self {
        let message = error.worded(|setting| match setting {
            Setting::To("fields", field) => format!("fields={field:?}"),
            other => keyword(other),
        });
        Self::saying(message, &error)
    }

    fn saying(message: String, error: &Error) -> Self {
        Self(match error {
            Error::UnknownNode { .. } | Error::NotStored { .. } | Error::BeyondTable { .. } => {
                PyKeyError::new_err(message)
            }
            // A signal handler has raised while Python read a pipe.
            Error::Io { source, .. }
                if let Some(raised) =
                    source.get_ref().and_then(|it| it.downcast_ref::<PyErr>()) =>
            {
                Python::attach(|py| raised.clone_ref(py))
            }
            Error::Io { source, .. } => match source.raw_os_error().filter(|_| cfg!(unix)) {
                // Python picks the subclass by the number.
                Some(errno) => PyOSError::new_err((errno, message)),
                None => io::Error::new(source.kind(), message).into(),
            },
            Error::MissingTable { .. } | Error::MissingPart { .. } => {
                PyFileNotFoundError::new_err(message)
            }
            Error::WouldReplace { .. } => PyFileExistsError::new_err(message),
            Error::TooLarge { limit: Limit::Memory(_), .. } => PyMemoryError::new_err(message),
            Error::TooLarge { limit: Limit::Disk(_), .. } | Error::Changed { .. } => {
                PyOSError::new_err(message)
            }
            Error::TooManyWays { .. } | Error::CostsTooLarge { .. } => {
                PyOverflowError::new_err(message)
            }
            Error::NoThreads(_) | Error::WrongKernel { .. } => PyRuntimeError::new_err(message),
            _ => PyValueError::new_err(message),
        })
    }
}

/// A setting as it is typed in Python.
pub fn keyword(setting: &Setting) -> String {
    let literal = |value: &str| match value.parse::<i128>() {
        Ok(_) => value.to_owned(),
        Err(_) => format!("{value:?}"),
    };
    match setting {
        Setting::Named("table") => "path=".to_owned(),
        Setting::Named(name) => format!("{name}="),
        Setting::On(name) => format!("{name}=True"),
        Setting::Off(name) => format!("{name}=False"),
        Setting::To("fields", value) => format!("field={}", literal(value)),
        Setting::To("columns", both) => {
            format!("columns=({})", both.split(',').map(literal).collect::<Vec<_>>().join(", "))
        }
        Setting::To("distance", range) if let Some((least, most)) = range.split_once("..=") => {
            format!("distance=({}, {most})", if least.is_empty() { "0" } else { least })
        }
        Setting::To(name, value) => format!("{name}={}", literal(value)),
        Setting::Job("build") => "hideseek.build()".to_owned(),
        Setting::Part(part, folder) => format!("hideseek.build({folder:?}, part={part})"),
        Setting::Job(name) => format!("the command `hideseek {name}`"),
        other => other.to_string(),
    }
}

/// `None` where a value would not convert. Ctrl-C is no fault of the value, and is passed on.
pub fn converted<T>(py: Python, outcome: PyResult<T>) -> PyResult<Option<T>> {
    match outcome {
        Err(error) if !error.is_instance_of::<PyException>(py) => Err(error),
        outcome => Ok(outcome.ok()),
    }
}

/// The value that the argument `keyword` names.
pub fn choose<T: Choice>(keyword: &str, name: &str) -> PyResult<T> {
    T::named(name).ok_or_else(|| {
        let known: Vec<_> = T::ALL.iter().map(|(name, _)| name).collect();
        PyValueError::new_err(format!("{keyword} must be one of {known:?}, not {name:?}"))
    })
}

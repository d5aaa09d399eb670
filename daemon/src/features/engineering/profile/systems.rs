//! Tells a build system by the name of its file.

pub(super) const ESP_IDF: &str = "ESP-IDF";
pub(super) const KEIL: &str = "Keil MDK";
pub(super) const IAR: &str = "IAR";
pub(super) const CUBE: &str = "STM32Cube";
pub(super) const PLATFORMIO: &str = "PlatformIO";

/// The build system that a file of this name belongs to.
pub(super) fn system_of(name: &str) -> Option<&'static str> {
    Some(match (name, name.rsplit_once('.').map_or("", |(_, extension)| extension)) {
        ("sdkconfig" | "sdkconfig.defaults" | "idf_component.yml" | "idf_component.yaml", _) => {
            ESP_IDF
        }
        (_, "uvproj" | "uvprojx") => KEIL,
        (_, "ewp" | "eww") => IAR,
        (_, "ioc") => CUBE,
        ("platformio.ini", _) => PLATFORMIO,
        ("CMakeLists.txt", _) => "CMake",
        ("Makefile" | "makefile" | "GNUmakefile", _) => "Make",
        ("meson.build", _) => "Meson",
        ("configure.ac" | "configure.in", _) => "Autotools",
        ("Cargo.toml", _) => "Cargo",
        ("go.mod" | "go.work", _) => "Go modules",
        ("pom.xml", _) => "Maven",
        ("build.gradle" | "build.gradle.kts" | "settings.gradle" | "settings.gradle.kts", _) => {
            "Gradle"
        }
        ("build.xml", _) => "Ant",
        ("pyproject.toml", _) => "pyproject",
        ("setup.py", _) => "setuptools",
        ("package.json", _) => "npm",
        _ => return None,
    })
}

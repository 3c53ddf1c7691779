# Sourced by the other scripts: finds Rust, and installs the system packages that are missing.

# Where toolchains that are not the system's are kept.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/voxcone

say() {
    echo "voxcone: $*" >&2
}

# Installs those of the named packages that are absent. Only Debian and its relatives are known.
install_missing() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if [ "$(id -u)" -ne 0 ]; then
        if ! command -v sudo >/dev/null; then
            say "there is no sudo, so run this as root and try again: apt-get install ${missing[*]}"
            exit 1
        fi
        as_root=(sudo)
    fi
    say "installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2 || say "some package lists could not be refreshed"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

has_gpu_with_driver() {
    { compgen -G '/dev/dri/renderD*' || compgen -G /dev/nvidiactl; } >/dev/null &&
        { compgen -G '/usr/share/vulkan/icd.d/*.json' || compgen -G '/etc/vulkan/icd.d/*.json'; } >/dev/null
}

prepare_rust() {
    PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
    if ! command -v cargo >/dev/null; then
        say "Rust is not installed: get it from https://rustup.rs and try again"
        exit 1
    fi
    command -v cc >/dev/null || install_missing gcc libc6-dev
}

# Makes the machine able to build and render, and installs the packages named as well.
prepare() {
    prepare_rust
    local packages=(libvulkan1 "$@")
    # Mesa has the drivers for Intel and AMD, and lavapipe, which needs no GPU.
    has_gpu_with_driver || packages+=(mesa-vulkan-drivers)
    install_missing "${packages[@]}"
}

# Installs Node.js, and the packages that the folder named asks for.
prepare_node() {
    command -v node >/dev/null || install_missing nodejs
    command -v npm >/dev/null || install_missing npm
    if ! command -v npm >/dev/null; then
        say "this needs Node.js and npm: get them from https://nodejs.org and try again"
        exit 1
    fi
    (cd "$1" && { npm ls >/dev/null 2>&1 || npm ci --no-audit --no-fund --loglevel error >&2; })
}

package repo

import (
	"os"
	"path/filepath"
)

// Absolute resolves a path against the directory dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Relative returns a path as findings name it: relative to dir, with forward slashes. A path on another drive stays absolute.
func Relative(dir, path string) string {
	if relative, err := filepath.Rel(dir, Absolute(dir, path)); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// IsDir reports whether a directory lies at path.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

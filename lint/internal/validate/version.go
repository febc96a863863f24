package validate

import (
	"fmt"
	"math"
	"reflect"

	"k8s.io/apimachinery/pkg/util/version"
)

// A Version is a minor version of Kubernetes: 34 for 1.34.
type Version uint

const (
	// UnknownVersion stands for any version in use. Only what all of them refuse is an error.
	UnknownVersion Version = 0
	// oldestInUse is the version whose checks an unknown one is taken to have.
	oldestInUse Version = 33
	// newest is the last version that this package knows.
	newest Version = 37
	never  Version = math.MaxUint16
)

// ParseVersion reads a version such as 1.34 or v1.34.3-eks-113cf36.
func ParseVersion(text string) Version {
	if text == "" {
		return UnknownVersion
	}
	parsed, err := version.ParseGeneric(text)
	if err != nil {
		return UnknownVersion
	}
	return Version(parsed.Minor())
}

func (v Version) String() string { return fmt.Sprintf("1.%d", uint(v)) }

// enforces reports whether v surely has a check that was added in the given version.
func (v Version) enforces(added Version) bool {
	return v >= added || v == UnknownVersion && added <= oldestInUse
}

// before reports whether v is known to be older than another.
func (v Version) before(other Version) bool { return v != UnknownVersion && v < other }

// tooNew explains why the cluster lacks a feature that is on by default from the given version, or returns "".
func (v Version) tooNew(on Version) string {
	switch {
	case on == never && v == UnknownVersion:
		return fmt.Sprintf("is not on by default in any Kubernetes version up to %s", newest)
	case on == never && v <= newest:
		return fmt.Sprintf("is not on by default in any Kubernetes version up to %s, and the cluster runs %s", newest, v)
	case on != never && v.before(on):
		return fmt.Sprintf("is on by default from Kubernetes %s, and the cluster runs %s", on, v)
	}
	return ""
}

// dropBefore reports a field of f that the API server drops before the given version, and drops it too.
func dropBefore[T any](f *field, on Version, key string, value *T) {
	if !f.version.before(on) && on != never || !isSet(reflect.ValueOf(value).Elem()) {
		return
	}
	reason := f.version.tooNew(on)
	if reason == "" {
		return
	}
	f.child(key).report(Problem{Message: reason, TooNew: true, Warning: true})
	var zero T
	*value = zero
}

// refuseBefore reports a value that the API server refuses before the given version. what names it, or is empty if the
// field itself is what is new.
func refuseBefore(f *field, on Version, what string) {
	reason := f.version.tooNew(on)
	if reason == "" {
		return
	}
	if what != "" {
		reason = fmt.Sprintf("is %s, which %s", what, reason)
	}
	f.report(Problem{Message: reason, TooNew: true, Warning: f.version == UnknownVersion})
}

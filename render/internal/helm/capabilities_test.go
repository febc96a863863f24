package helm

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/client-go/kubernetes/scheme"
)

// lifecycle returns the minor versions in which Kubernetes says that a kind came and went. It goes in none if until is 0.
func lifecycle(kind reflect.Type) (since, until int, known bool) {
	object := reflect.New(kind).Interface()
	if removed, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
		_, until = removed.APILifecycleRemoved()
	}
	introduced, known := object.(interface{ APILifecycleIntroduced() (int, int) })
	if known {
		_, since = introduced.APILifecycleIntroduced()
	}
	return since, until, known
}

// TestBuiltInAPIsAreHelms holds the table against the scheme that Helm makes its own list from, and the lifetimes recorded there.
func TestBuiltInAPIsAreHelms(t *testing.T) {
	// These are not resources of their own, and so are not discovered.
	notServed := regexp.MustCompile(`(List|Options|/(Scale|Eviction|TokenRequest|PodStatusResult|` +
		`ConversionReview|RangeAllocation|SerializedReference))$`)
	stable := regexp.MustCompile(`^v\d+$`)
	for minor := 22; minor <= 37; minor++ {
		ours := builtinAPIs(uint64(minor))
		for gvk, kind := range scheme.Scheme.AllKnownTypes() {
			name := gvk.GroupVersion().String() + "/" + gvk.Kind
			since, until, known := lifecycle(kind)
			exists := since <= minor && (until == 0 || minor < until)
			switch listed := slices.Contains(ours, name); {
			case !known:
			case listed && !exists:
				t.Errorf("1.%d is said to serve %s, which is from 1.%d until 1.%d", minor, name, since, until)
			case !listed && exists && stable.MatchString(gvk.Version) && !notServed.MatchString(name):
				t.Errorf("1.%d is said not to serve %s, which came in 1.%d", minor, name, since)
			}
		}
	}
	for _, name := range builtinAPIs(defaultMinor) {
		groupVersion := name[:strings.LastIndexByte(name, '/')]
		// Helm does not link the aggregator's types.
		if !chartutil.DefaultVersionSet.Has(groupVersion) && groupVersion != "apiregistration.k8s.io/v1" {
			t.Errorf("Helm does not know %s", name)
		}
	}
	served := withGroupVersions(builtinAPIs(defaultMinor))
	helms := chartutil.DefaultVersionSet
	unserved := slices.DeleteFunc(slices.Clone(helms), func(name string) bool { return slices.Contains(served, name) })
	t.Logf("1.%d does not serve %d of Helm's %d API versions", defaultMinor, len(unserved), len(helms))
}

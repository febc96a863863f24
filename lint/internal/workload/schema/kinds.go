package schema

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/speclint/speclint/internal/suggest"
)

// stableAPIs gives the kinds of each API version. Each table is made when an object first needs it.
var stableAPIs = sync.OnceValue(func() map[string]func() map[string]reflect.Type {
	return map[string]func() map[string]reflect.Type{
		"v1":                              kindsOf(corev1.AddToScheme),
		"admissionregistration.k8s.io/v1": kindsOf(admissionregistrationv1.AddToScheme),
		"apiregistration.k8s.io/v1":       kindsOf(registerAPIService),
		"apps/v1":                         kindsOf(appsv1.AddToScheme),
		"autoscaling/v1":                  kindsOf(autoscalingv1.AddToScheme),
		"autoscaling/v2":                  kindsOf(autoscalingv2.AddToScheme),
		"batch/v1":                        kindsOf(batchv1.AddToScheme),
		"certificates.k8s.io/v1":          kindsOf(certificatesv1.AddToScheme),
		"coordination.k8s.io/v1":          kindsOf(coordinationv1.AddToScheme),
		"discovery.k8s.io/v1":             kindsOf(discoveryv1.AddToScheme),
		"flowcontrol.apiserver.k8s.io/v1": kindsOf(flowcontrolv1.AddToScheme),
		"networking.k8s.io/v1":            kindsOf(networkingv1.AddToScheme),
		"node.k8s.io/v1":                  kindsOf(nodev1.AddToScheme),
		"policy/v1":                       kindsOf(policyv1.AddToScheme),
		"rbac.authorization.k8s.io/v1":    kindsOf(rbacv1.AddToScheme),
		"resource.k8s.io/v1":              kindsOf(resourcev1.AddToScheme),
		"scheduling.k8s.io/v1":            kindsOf(schedulingv1.AddToScheme),
		"storage.k8s.io/v1":               kindsOf(storagev1.AddToScheme),
	}
})

func kindsOf(register func(*runtime.Scheme) error) func() map[string]reflect.Type {
	return sync.OnceValue(func() map[string]reflect.Type {
		scheme, kinds := runtime.NewScheme(), map[string]reflect.Type{}
		if err := register(scheme); err != nil {
			panic(err) // registering a generated group in an empty scheme cannot fail
		}
		for name, t := range scheme.AllKnownTypes() {
			if reflect.PointerTo(t).Implements(reflect.TypeFor[metav1.Object]()) {
				kinds[name.Kind] = t
			}
		}
		return kinds
	})
}

// New returns an empty object of a built-in kind, or nil for any other. A beta version gives the type that succeeded
// it, whose fields may differ: exact is then false.
func New(apiVersion, kind string) (object metav1.Object, exact bool) {
	stable := stableVersion(apiVersion)
	if kinds, ok := stableAPIs()[stable]; ok && kinds()[kind] != nil {
		object, _ = reflect.New(kinds()[kind]).Interface().(metav1.Object)
	}
	return object, stable == apiVersion
}

func stableVersion(apiVersion string) string {
	if apiVersion == "extensions/v1beta1" {
		return "apps/v1"
	}
	group, version, _ := strings.Cut(apiVersion, "/")
	if stable, _, beta := strings.Cut(version, "beta"); beta {
		return group + "/" + stable
	}
	return apiVersion
}

// Misnamed explains a kind that a stable API lacks, if it is a slip for one that exists, and names the field at fault.
// Any other such kind may be newer than speclint.
func Misnamed(apiVersion, kind string) (field, message string) {
	if meant := misspeltReleaseKind(apiVersion, kind); meant != "" {
		return "kind", fmt.Sprintf("is %s, which %s does not have; did you mean %s?", kind, apiVersion, meant)
	}
	apis := stableAPIs()
	kinds, ok := apis[apiVersion]
	if !ok {
		return misspeltVersion(apiVersion, kind)
	}
	for _, other := range slices.Backward(slices.Sorted(maps.Keys(apis))) {
		if apis[other]()[kind] != nil {
			return "apiVersion", fmt.Sprintf("is %s, which has no %s; did you mean %s?", apiVersion, kind, other)
		}
	}
	if name, ok := suggest.Nearest(kind, slices.Collect(maps.Keys(kinds()))); ok && !strings.HasSuffix(kind, "List") {
		return "kind", fmt.Sprintf("is %s, which %s does not have; did you mean %s?", kind, apiVersion, name)
	}
	return "", ""
}

// misspeltReleaseKind returns the kind of Argo CD's or Flux's that a slip was meant to be, or "". With such a slip, all that the
// object deploys would go unchecked, and its CRD is seldom at hand to tell.
func misspeltReleaseKind(apiVersion, kind string) string {
	var kinds []string
	switch group, _, _ := strings.Cut(apiVersion, "/"); group {
	case "argoproj.io":
		kinds = []string{"Application", "ApplicationSet"}
	case "kustomize.toolkit.fluxcd.io":
		kinds = []string{"Kustomization"}
	case "helm.toolkit.fluxcd.io":
		kinds = []string{"HelmRelease"}
	}
	if len(kinds) == 0 || slices.Contains(kinds, kind) || HasPlaceholder(kind) {
		return ""
	}
	const mostSlips = 2
	plain := norm.NFKC.String(kind) // full-width letters look the same
	meant, _ := suggest.Nearest(plain, kinds)
	if suggest.Distance(strings.ToLower(plain), strings.ToLower(meant)) > mostSlips {
		return ""
	}
	return meant
}

// misspeltVersion explains a slip such as app/v1 or networking.k8s.io/v2. A group with a dot that is not Kubernetes' own
// may be a custom resource's, and an alpha or a beta may have existed.
func misspeltVersion(apiVersion, kind string) (field, message string) {
	group, version, _ := strings.Cut(apiVersion, "/")
	_, ownGroup := stableAPIs()[group+"/v1"]
	prerelease := strings.Contains(version, "alpha") || strings.Contains(version, "beta")
	if strings.Contains(group, ".") && !ownGroup || prerelease || HasPlaceholder(apiVersion) {
		return "", ""
	}
	var serving []string
	for version, kinds := range stableAPIs() {
		if kinds()[kind] != nil {
			serving = append(serving, version)
		}
	}
	slices.Sort(serving)
	meant, near := suggest.Nearest(apiVersion, serving)
	shortened := strings.HasPrefix(meant, group+".") || slices.Contains([]string{"core", "extensions"}, group)
	if meant != "" && (near || ownGroup || shortened) {
		return "apiVersion", fmt.Sprintf("is %s, which does not exist; did you mean %s?", apiVersion, meant)
	}
	return "", ""
}

package inventory

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/format"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
)

// readInventory reads a kind: Inventory.
func readInventory(o source.Object) (step, error) {
	var d format.Document
	// A later version's keys are not slips, so the version is looked at first.
	if err := o.OneOf("apiVersion", format.APIVersion); err != nil {
		return nil, err
	}
	if err := cmp.Or(o.OneOf("kind", format.Kind), o.InFile(o.Decode(&d)), checkDocument(&d, o)); err != nil {
		return nil, err
	}
	return func(b *builder) error {
		b.addDocument(o, &d)
		return cmp.Or(
			b.settle(&b.Kubernetes, strings.TrimPrefix(d.Kubernetes, "v"), o, "kubernetes"),
			b.settle(&b.Platform, d.Platform, o, "platform"),
			b.settle(&b.NodePortRange, d.NodePortRange, o, "nodePortRange"),
			b.settle(&b.PodSecurity, d.PodSecurity, o, "podSecurity"))
	}, nil
}

func (b *builder) addDocument(o source.Object, d *format.Document) {
	for _, name := range d.Schedulers {
		if !slices.Contains(b.Schedulers, name) {
			b.Schedulers = append(b.Schedulers, name)
		}
	}
	for i, s := range d.Sidecars {
		b.Sidecars = append(b.Sidecars, cluster.Sidecar{
			Name: s.Name, Namespaces: s.Namespaces, NamespaceLabels: s.NamespaceLabels, PodLabels: s.PodLabels, Resources: s.Resources,
			At: o.Span("sidecars", strconv.Itoa(i), "name"),
		})
	}
	for i, spec := range d.Pools {
		at := o.Part("pools", strconv.Itoa(i))
		pool := &cluster.Pool{Name: spec.Name, At: at.Span("name"), CountAt: at.Span("count"), MaxAt: at.Span("max")}
		b.declared = append(b.declared, &declaredPool{Pool: spec, pool: pool})
	}
	for i := range d.Running {
		b.running = append(b.running, runningPods{Running: &d.Running[i], at: o.Part("running", strconv.Itoa(i))})
	}
}

// settle takes a setting that holds for the whole cluster, on which the files must agree.
func (b *builder) settle(setting *string, value string, o source.Object, key string) error {
	switch {
	case value == "" || value == *setting:
	case *setting == "":
		*setting, b.settingsAt[key] = value, o.Span(key)
	default:
		return source.ErrorAt(o.Span(key), "%s is %q, but %s says %q; the files describe one cluster", key, value,
			source.Where(b.settingsAt[key]), *setting)
	}
	return nil
}

// versionForm matches 1.34, and v1.34.3-eks-113cf36. It captures the minor version.
var versionForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?1\.(\d{1,3})(\.\d+)?([-+][\w.+-]*)?$`) })

func checkDocument(d *format.Document, o source.Object) error {
	var errs []error
	if d.Kubernetes != "" && !versionForm().MatchString(d.Kubernetes) {
		errs = append(errs, source.ErrorAt(o.Span("kubernetes"), `kubernetes is %q; give a version, such as "1.34"`, d.Kubernetes))
	}
	if d.Platform != "" {
		errs = append(errs, o.OneOf("platform", eks, gke, aks))
	}
	if d.PodSecurity != "" {
		errs = append(errs, o.OneOf("podSecurity", "privileged", "baseline", "restricted"))
	}
	if _, err := utilnet.ParsePortRange(d.NodePortRange); err != nil {
		errs = append(errs, source.ErrorAt(o.Span("nodePortRange"), "nodePortRange is %q; give two ports, such as 30000-32767",
			d.NodePortRange))
	}
	for i, sidecar := range d.Sidecars {
		at := o.Part("sidecars", strconv.Itoa(i))
		errs = append(errs, at.Requires("sidecar", "name", "resources"), at.CheckLabels(sidecar.NamespaceLabels, "namespaceLabels"),
			at.CheckLabels(sidecar.PodLabels, "podLabels"), at.CheckResources(sidecar.Resources.Requests, "resources", "requests"),
			at.CheckResources(sidecar.Resources.Limits, "resources", "limits"))
	}
	for i := range d.Pools {
		errs = append(errs, d.Pools[i].Check(o.Part("pools", strconv.Itoa(i))))
	}
	for i := range d.Running {
		errs = append(errs, checkRunning(&d.Running[i], o.Part("running", strconv.Itoa(i))))
	}
	return cmp.Or(errs...)
}

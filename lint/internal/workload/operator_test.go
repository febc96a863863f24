package workload_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/lint/internal/workload/operator"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
)

// describeOperatorPods gives a line for each workload, budget and fault.
func describeOperatorPods(set *workload.Set) []string {
	var lines []string
	for _, w := range set.Workloads {
		line := fmt.Sprintf("%s/%s", w.Owner.Kind, w.Owner.Name)
		if w.Group != "" {
			line += " (" + w.Group + ")"
		}
		if w.Unplaced != "" {
			lines = append(lines, line+" is not placed")
			continue
		}
		line += fmt.Sprintf(" x%d", w.Replicas)
		if w.Autoscaler != nil {
			line += fmt.Sprintf("-%d", w.Autoscaler.Max)
		}
		strategy, _, _ := strings.Cut(describeStrategy(w), " at ")
		lines = append(lines, strings.Join(slices.Concat([]string{line, describeRequests(w), strategy}, constraintsOf(w)), ", "))
	}
	for _, budget := range set.Budgets {
		lines = append(lines, fmt.Sprintf("budget min %v max %v of %d workloads, by %s",
			budget.MinAvailable, budget.MaxUnavailable, len(budget.Selects), budget.Setting.Path))
	}
	for _, f := range set.Faults {
		lines = append(lines, fmt.Sprintf("%s at %s: %s", f.Rule, f.Causes[0].Path, f.Message))
		lines = append(lines, f.Details...)
	}
	return lines
}

func constraintsOf(w *workload.Workload) []string {
	var all []string
	for _, c := range w.Pod.Spec.Containers {
		for _, port := range c.Ports {
			if port.HostPort != 0 {
				all = append(all, fmt.Sprint("port ", port.HostPort))
			}
		}
	}
	for _, term := range w.Pod.NodeTerms() {
		for _, r := range term.MatchExpressions {
			all = append(all, fmt.Sprint(r.Key, " ", r.Operator, r.Values))
		}
	}
	for _, key := range w.Pod.TopologyKeys() {
		all = append(all, "by "+key)
	}
	for _, v := range w.Volumes {
		all = append(all, v.Cause.Label)
	}
	return all
}

// Each file of the archive has manifests, comments that start with "# want ", and perhaps a mapping after "# map ".
func TestOperators(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/operators.txtar")
	if err != nil {
		t.Fatal(err)
	}
	zonal := &cluster.Cluster{StorageClasses: listed[storagev1.StorageClass](t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass,
		metadata: {name: disk, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: ebs.csi.aws.com}`)}
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			var want []string
			var opts workload.Options
			for line := range strings.Lines(string(file.Data)) {
				if text, ok := strings.CutPrefix(strings.TrimSpace(line), "# want "); ok {
					want = append(want, text)
				} else if text, ok := strings.CutPrefix(line, "# map "); ok {
					opts.Mappings = append(opts.Mappings, mappingOf(t, text))
				}
			}
			got := describeOperatorPods(workload.Build(workloadtest.Parse(t, string(file.Data)), zonal, opts))
			if !slices.Equal(got, want) {
				t.Errorf("got\n# want %s", strings.Join(got, "\n# want "))
			}
		})
	}
}

func mappingOf(t *testing.T, text string) workload.Mapping {
	t.Helper()
	var mapping workload.Mapping
	documents, err := yamlfile.Parse("mapping", []byte(text), yamlfile.Limits{})
	if err == nil {
		err = cmp.Or(documents[0].Decode(&mapping), operator.Check(&mapping))
	}
	if err != nil {
		t.Fatal(err)
	}
	return mapping
}

func TestSuggestedMappingPlacesThePods(t *testing.T) {
	objects := workloadtest.Parse(t, custom("example.com/v1", "Queue", `proxy: {replicas: 2, tolerations: [{key: a}]},
		racks: [{count: 3, pod: {spec: {containers: [{name: a, resources: {requests: {cpu: 2}}}]}}}]`))
	faults := workload.Build(objects, nil, workload.Options{}).Faults
	if len(faults) != 1 || !faults[0].Unchecked {
		t.Fatalf("the faults are %+v", faults)
	}
	suggested := strings.TrimSuffix(strings.TrimPrefix(faults[0].Details[0], "start from kinds: ["), "]")
	got := describeOperatorPods(workload.Build(objects, nil, workload.Options{Mappings: []workload.Mapping{mappingOf(t, suggested)}}))
	if want := []string{"Queue/main x2, 0m 0Mi, +25% -25%", "Queue/main x3, 2000m 0Mi, +25% -25%"}; !slices.Equal(got, want) {
		t.Errorf("%s gives %q, want %q", suggested, got, want)
	}
}

func TestOperatorReplacesItsRunningPods(t *testing.T) {
	running := func(service, owner string) cluster.BoundPod {
		labels := map[string]string{"serving.knative.dev/configuration": service}
		return cluster.BoundPod{Pod: &cluster.Pod{Namespace: "default", Labels: labels},
			Owner: cluster.Owner{Kind: "Deployment", Name: owner}}
	}
	c := &cluster.Cluster{Pods: []cluster.BoundPod{running("main", "main-00007-deployment"), running("other", "other-00001-deployment")}}
	objects := workloadtest.Parse(t, custom("serving.knative.dev/v1", "Service", "template: {spec: {containers: [{image: a}]}}"))
	w := workload.Build(objects, c, workload.Options{}).Workloads[0]
	if !w.Owns(c.Pods[0]) || w.Owns(c.Pods[1]) {
		t.Errorf("it replaces the pods of %v", w.OtherOwners)
	}
}

package upgrade_test

import (
	"cmp"
	"testing"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/upgrade"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
	"github.com/speclint/speclint/render/manifest"
)

func TestWhichChangesAreUpdates(t *testing.T) {
	binding := func(metadata, role string) string {
		return "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: web, " + metadata + "}, " +
			"roleRef: {kind: Role, name: " + role + "}}"
	}
	before := binding("", "view")
	annotated := func(annotation string) string { return binding("annotations: {"+annotation+"}", "edit") }
	for _, row := range []struct {
		name, was, is string
		unit          manifest.Unit
		refused       bool
	}{
		{name: "a plain change", was: before, is: binding("", "edit"), refused: true},
		{name: "the default namespace spelt out", was: before, is: binding("namespace: default", "edit"), refused: true},
		{name: "another namespace", was: before, is: binding("namespace: shop", "edit")},
		{name: "a unit that moves to another namespace", was: before, is: binding("", "edit"), unit: manifest.Unit{Namespace: "shop"}},
		{name: "a mend of what was never accepted", was: binding("", `""`), is: before},
		{name: "two of one name", was: before + "\n---\n" + binding("", "admin"), is: binding("", "edit")},
		{name: "a Helm hook", was: before, is: annotated("helm.sh/hook: pre-upgrade")},
		{name: "a former hook", was: annotated("argocd.argoproj.io/hook: PreSync"), is: before},
		{name: "forced by Argo CD", was: before, is: annotated(`argocd.argoproj.io/sync-options: "Prune=false, Force=true"`)},
		{name: "another sync option", was: before, is: annotated("argocd.argoproj.io/sync-options: Prune=false"), refused: true},
		{name: "forced by Flux", was: before, is: binding("labels: {kustomize.toolkit.fluxcd.io/force: Enabled}", "edit")},
		{name: "a release that replaces", was: before, is: binding("", "edit"), unit: manifest.Unit{Replaces: true}},
		{name: "a pinned release", was: before, is: binding("", "edit"), unit: manifest.Unit{Pinned: true}},
		{name: "Argo CD reconciles bindings", was: before, is: binding("", "edit"), unit: manifest.Unit{Tool: manifest.ArgoCD}},
	} {
		t.Run(row.name, func(t *testing.T) {
			row.unit.Objects = workloadtest.Parse(t, row.is)
			today, earlier := []*manifest.Unit{&row.unit}, []*manifest.Unit{{Objects: workloadtest.Parse(t, row.was)}}
			if faults := upgrade.Check(today, upgrade.Pair(today, earlier), nil); len(faults) > 0 != row.refused {
				t.Errorf("got %v, want a fault: %t", faults, row.refused)
			}
		})
	}
}

func TestAClaimGrowsInAClassOfTheInventory(t *testing.T) {
	claim := func(size string) []*manifest.Unit {
		spec := "{accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: " + size + "}}}"
		return []*manifest.Unit{{Objects: []*manifest.Object{workloadtest.Object(t, "PersistentVolumeClaim", spec)}}}
	}
	const dumped = `metadata: {name: disk, creationTimestamp: "2024-01-01T00:00:00Z"}`
	for fields, refused := range map[string]bool{
		"metadata: {name: disk}":                             true,
		"metadata: {name: disk}, allowVolumeExpansion: true": false,
		"metadata: {name: other}":                            false,
		dumped + ", reclaimPolicy: Delete":                   true,
		dumped:                                               false,
	} {
		c := &cluster.Cluster{StorageClasses: make([]cluster.Located[storagev1.StorageClass], 1)}
		class := workloadtest.Parse(t, "{apiVersion: storage.k8s.io/v1, kind: StorageClass, "+fields+"}")[0]
		if err := class.Decode(&c.StorageClasses[0].Value); err != nil {
			t.Fatal(err)
		}
		today := claim("2Gi")
		if faults := upgrade.Check(today, upgrade.Pair(today, claim("1Gi")), c); len(faults) > 0 != refused {
			t.Errorf("%s: got %v, want a fault: %t", fields, faults, refused)
		}
	}
}

func TestAChangeOfStrategyMeetsTheStoredDefaults(t *testing.T) {
	const recreate, onDelete = "strategy: {type: Recreate}", "updateStrategy: {type: OnDelete}"
	const withNull = "updateStrategy: {type: OnDelete, rollingUpdate: null}"
	for _, row := range []struct {
		name, kind, was, is string
		tool                manifest.Tool
		want                string
	}{
		{name: "by any tool", kind: "Deployment", is: recreate, want: "warning"},
		{name: "by Flux", kind: "Deployment", is: recreate, tool: manifest.Flux, want: "error"},
		{name: "from a stated surge", kind: "Deployment", was: "strategy: {rollingUpdate: {maxSurge: 1}}", is: recreate},
		{name: "from no strategy", kind: "StatefulSet", is: onDelete, want: "error"},
		{name: "from a stated type", kind: "StatefulSet", was: "updateStrategy: {type: RollingUpdate}", is: onDelete},
		{name: "with a null", kind: "StatefulSet", is: withNull},
		{name: "with a null, by Flux", kind: "StatefulSet", is: withNull, tool: manifest.Flux, want: "error"},
	} {
		t.Run(row.kind+" "+row.name, func(t *testing.T) {
			units := func(strategy string) []*manifest.Unit {
				text := "{apiVersion: apps/v1, kind: " + row.kind + ", metadata: {name: web}, spec: {selector: {matchLabels: {a: b}}, " +
					"template: {metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: web}]}}, " + strategy + "}}"
				return []*manifest.Unit{{Kind: manifest.Kustomization, Tool: row.tool, Objects: workloadtest.Parse(t, text)}}
			}
			today, got := units(row.is), ""
			for _, f := range upgrade.Check(today, upgrade.Pair(today, units(row.was)), nil) {
				got += string(cmp.Or(f.Severity, finding.Error))
			}
			if got != row.want {
				t.Errorf("got %q, want %q", got, row.want)
			}
		})
	}
}

func TestTheServerRestoresADataSourceFromItsCopy(t *testing.T) {
	claim := func(source string) []*manifest.Unit {
		spec := "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, " + source + "}"
		return []*manifest.Unit{{Objects: []*manifest.Object{workloadtest.Object(t, "PersistentVolumeClaim", spec)}}}
	}
	const source, ref = "dataSource: {kind: PersistentVolumeClaim, name: a}", "dataSourceRef: {kind: PersistentVolumeClaim, name: a}"
	for _, row := range []struct {
		was, is string
		refused bool
	}{
		{was: source},
		{was: ref},
		{was: source + ", " + ref, refused: true},
		{is: source, refused: true},
		{was: source, is: "dataSource: {kind: PersistentVolumeClaim, name: b}", refused: true},
		{was: source, is: "dataSource: {kind: Secret, name: a}", refused: true},
		{is: "dataSource: {kind: Secret, name: a}"},
	} {
		today := claim(row.is)
		if faults := upgrade.Check(today, upgrade.Pair(today, claim(row.was)), nil); len(faults) > 0 != row.refused {
			t.Errorf("from %q to %q: got %v, want a fault: %t", row.was, row.is, faults, row.refused)
		}
	}
}

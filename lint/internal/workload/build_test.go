package workload_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
	"github.com/speclint/speclint/render/manifest"
)

// A row gives objects, each as a document or as a kind and fields for workloadtest.Object, and what they amount to.
type row struct {
	name    string
	cluster *cluster.Cluster
	objects []string
	// want is the description of the set, and faults has a part of each fault's description.
	want   string
	faults []string
}

func objectsOf(t testing.TB, texts ...string) []*manifest.Object {
	t.Helper()
	var objects []*manifest.Object
	for _, text := range texts {
		if kind, fields, _ := strings.Cut(text, " "); text[0] != '{' {
			objects = append(objects, workloadtest.Object(t, kind, fields))
		} else {
			objects = append(objects, workloadtest.Parse(t, text)...)
		}
	}
	return objects
}

// listed reads objects as the inventory would have them.
func listed[T any](t *testing.T, documents ...string) []cluster.Located[T] {
	t.Helper()
	all := make([]cluster.Located[T], len(documents))
	for i, object := range workloadtest.Parse(t, documents...) {
		if err := object.Decode(&all[i].Value); err != nil {
			t.Fatal(err)
		}
		all[i].At = manifest.Span{File: "inventory.yaml", Line: i + 1}
	}
	return all
}

func run(t *testing.T, describe func(*workload.Set) string, rows []row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			set := workload.Build(objectsOf(t, r.objects...), r.cluster, workload.Options{})
			if got := describe(set); got != r.want {
				t.Errorf("got  %s\nwant %s", got, r.want)
			}
			var got []string
			for _, f := range set.Faults {
				got = append(got, describeFault(f))
			}
			if !slices.EqualFunc(got, r.faults, strings.Contains) {
				t.Errorf("faults:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(r.faults, "\n"))
			}
		})
	}
}

// each describes a set by its workloads, giving the reason for those that are not placed.
func each(describe func(*workload.Workload) string) func(*workload.Set) string {
	return func(set *workload.Set) string {
		var all []string
		for _, w := range set.Workloads {
			if w.Unplaced != "" {
				all = append(all, w.Unplaced)
			} else {
				all = append(all, describe(w))
			}
		}
		return strings.Join(all, "; ")
	}
}

func describeFault(f fault.Fault) string {
	text := strings.TrimSpace(string(f.Severity)+" "+f.Rule) + " at " + describeCause(f.Causes[0]) + ": " + f.Message
	if f.Fit != nil {
		text += fmt.Sprintf(" (%s, %d of %d)", f.Certainty, *f.Fit, *f.Want)
	}
	return text
}

func describeCause(cause fault.Cause) string {
	if cause.Object == nil {
		return fmt.Sprintf("%s:%d", cause.At.File, cause.At.Line)
	}
	return strings.Replace(cause.Path.String(), "spec.template.spec.", "", 1)
}

const podTemplate = "{metadata: {labels: {app: web}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}"

func job(annotations, fields string) string {
	return "{apiVersion: batch/v1, kind: Job, metadata: {name: web, annotations: {" + annotations + "}}, " +
		"spec: {template: " + podTemplate + ", " + fields + "}}"
}

func TestCounts(t *testing.T) {
	const target = "scaleTargetRef: {kind: Deployment, name: web}"
	keda := func(fields string) string {
		return "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: s}, " +
			"spec: {scaleTargetRef: {name: web}, " + fields + "}}"
	}
	run(t, each(func(w *workload.Workload) string {
		text := fmt.Sprintf("%d by %s", w.Replicas, describeCause(w.ReplicasCause))
		if w.Autoscaler != nil {
			text += fmt.Sprintf(", to %d by %s", w.Autoscaler.Max, describeCause(w.Autoscaler.MaxCause))
		}
		return text
	}), []row{
		{name: "one replica by default", objects: []string{"Deployment {replicas: null}"}, want: "1 by spec.replicas"},
		{name: "a DaemonSet has no count", objects: []string{"DaemonSet {}"}, want: "0 by spec"},
		{name: "a Job runs no more than it has to complete", objects: []string{job("", "parallelism: 5, completions: 2")},
			want: "2 by spec.completions"},
		{name: "nor more than its parallelism", objects: []string{job("", "completions: 9")}, want: "1 by spec.parallelism"},
		{name: "a suspended Job", objects: []string{job("", "suspend: true")}, want: "it is suspended"},
		{name: "a CronJob", objects: []string{"{apiVersion: batch/v1, kind: CronJob, metadata: {name: c}, " +
			"spec: {schedule: '@daily', jobTemplate: {spec: {parallelism: 3, " +
			"template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}}"},
			want: "3 by spec.jobTemplate.spec.parallelism"},
		{name: "a removed version is still a workload, and is not validated",
			objects: []string{"{apiVersion: extensions/v1beta1, kind: Deployment, metadata: {name: d}, spec: {replicas: 2, " +
				"rollbackTo: {}, template: " + podTemplate + "}}"}, want: "2 by spec.replicas"},
		{name: "an autoscaler's minimum replaces the count",
			objects: []string{"Deployment {replicas: 7}", "HorizontalPodAutoscaler {" + target + ", minReplicas: 2, maxReplicas: 5}"},
			want:    "2 by spec.minReplicas, to 5 by spec.maxReplicas"},
		{name: "an autoscaler does not wake a workload at 0", objects: []string{"Deployment {replicas: 0}",
			"HorizontalPodAutoscaler {" + target + ", maxReplicas: 5}"}, want: "0 by spec.replicas"},
		{name: "an autoscaler of another kind",
			objects: []string{"StatefulSet {}", "HorizontalPodAutoscaler {" + target + ", maxReplicas: 5}"}, want: "1 by spec.replicas"},
		{name: "KEDA's defaults", objects: []string{"Deployment {}", keda("")},
			want: "0 by spec.minReplicaCount, to 100 by spec.maxReplicaCount"},
		{name: "the same object twice", objects: []string{"Deployment {replicas: 2}", "Deployment {replicas: 3}"},
			want: "a later object of the same name replaces it; 3 by spec.replicas"},
		{name: "a pod beside its controller", want: "1 by spec.replicas; its ReplicaSet stands for it", objects: []string{"ReplicaSet {}",
			"{apiVersion: v1, kind: Pod, metadata: {name: p, " +
				"ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u}]}, " +
				"spec: {containers: [{name: a, image: a}]}}"}},
		{name: "another scheduler", objects: []string{"pod {schedulerName: volcano}"}, want: "its scheduler is volcano"},
		{name: "too many replicas", objects: []string{"Deployment {replicas: 200001}"}, want: "it has too many replicas",
			faults: []string{"warning not-checked at spec.replicas"}},
		{name: "too high a maximum", objects: []string{"Deployment {}", keda("minReplicaCount: 1, maxReplicaCount: 999999")},
			want: "1 by spec.minReplicaCount", faults: []string{"not scaled out"}},
		{name: "an unknown count", objects: []string{`Deployment {replicas: "${N}"}`}, want: "spec.replicas holds ${N}",
			faults: []string{"not-checked at spec.replicas: not placed"}},
		{name: "an unknown count that an autoscaler replaces",
			objects: []string{`Deployment {replicas: "${N}"}`, keda("minReplicaCount: 2, maxReplicaCount: 3")},
			want:    "2 by spec.minReplicaCount, to 3 by spec.maxReplicaCount"},
		{name: "an unknown maximum",
			objects: []string{"Deployment {}", `HorizontalPodAutoscaler {` + target + `, maxReplicas: "${MAX:=3}"}`},
			want:    "1 by spec.minReplicas", faults: []string{"not-checked at spec.maxReplicas: not scaled out"}},
		{name: "an unknown node label", objects: []string{`pod {nodeSelector: {pool: "${POOL}"}}`},
			want: "nodeSelector.pool holds ${POOL}", faults: []string{"not-checked"}},
		{name: "unknowns that placement does not need",
			objects: []string{`container {image: "${IMAGE}", args: ["$(HOME)"], ports: [{containerPort: "${PORT}"}]}`},
			want:    "1 by spec.replicas"},
		{name: "an unknown field does not stop placement", objects: []string{"pod {priorityClass: high}"}, want: "1 by spec.replicas",
			faults: []string{"warning invalid-manifest at priorityClass"}},
		{name: "a null item does not move the path", objects: []string{"pod {tolerations: [null, {key: a, operator: Is}]}"},
			want: "the API server refuses it", faults: []string{"at tolerations[1].operator", "tolerations[0] is an empty item"}},
		{name: "a null limit is no limit", objects: []string{"container {resources: {requests: {cpu: 1}, limits: {cpu: null}}}"},
			want: "1 by spec.replicas"},
		{name: "a vast quantity", objects: []string{`container {resources: {requests: {cpu: "1e999999999"}}}`},
			want: "the API server refuses it", faults: []string{"invalid-manifest"}},
		{name: "a patch is no error",
			objects: []string{"{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {replicas: 2}}"},
			want:    "it is incomplete", faults: []string{"warning invalid-manifest"}},
		{name: "a kind in the wrong group", objects: []string{"{apiVersion: v1, kind: Deployment, metadata: {name: d}}"},
			faults: []string{"did you mean apps/v1?"}},
		{name: "any object's label",
			objects: []string{`{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {a: "bad value!"}}}`},
			faults:  []string{"at metadata.labels.a"}},
		{name: "a misspelt kind", objects: []string{"{apiVersion: v1, kind: Configmap, metadata: {name: d}}"},
			faults: []string{"did you mean ConfigMap?"}},
		{name: "an encrypted Secret, and a status", objects: []string{
			`{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: "ENC[x]"}, sops: {version: 3}}`,
			`{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {clusterIP: None}, status: {odd: 1}}`}},
	})
}

func TestHooks(t *testing.T) {
	run(t, each(func(w *workload.Workload) string {
		return fmt.Sprint([]string{"release", "before", "beside"}[w.Phase], " ", w.UpgradeHook)
	}), []row{
		{name: "no hook", objects: []string{job("", "")}, want: "release false"},
		{name: "before an install or upgrade", objects: []string{job(`helm.sh/hook: "pre-install, pre-upgrade"`, "")}, want: "before true"},
		{name: "before an upgrade only", objects: []string{job("helm.sh/hook: pre-upgrade", "")}, want: "beside true"},
		{name: "a test", objects: []string{job("helm.sh/hook: test-success", "")}, want: "it is a test hook"},
		{name: "a test that is another hook too", objects: []string{job(`helm.sh/hook: "test,post-install"`, "")}, want: "beside false"},
		{name: "Argo CD's PreSync", objects: []string{job("argocd.argoproj.io/hook: PreSync", "")}, want: "before true"},
		{name: "Argo CD's Skip", objects: []string{job("argocd.argoproj.io/hook: Skip", "")}, want: "Argo CD is told to skip it"},
	})
}

func describeStrategy(w *workload.Workload) string {
	s := w.Strategy
	if s.Type != workload.RollingUpdate {
		return []string{"none", "", "recreate"}[s.Type]
	}
	return fmt.Sprintf("+%s -%s at %s", &s.MaxSurge, &s.MaxUnavailable, s.BoundsPath)
}

func TestStrategies(t *testing.T) {
	run(t, each(describeStrategy), []row{
		{name: "a Deployment's defaults", objects: []string{"Deployment {strategy: {rollingUpdate: {maxSurge: 2}}}"},
			want: "+2 -25% at spec.strategy.rollingUpdate"},
		{name: "Recreate", objects: []string{"Deployment {strategy: {type: Recreate}}"}, want: "recreate"},
		{name: "a StatefulSet's", objects: []string{"StatefulSet {}"}, want: "+0 -1 at spec.updateStrategy.rollingUpdate"},
		{name: "OnDelete", objects: []string{"DaemonSet {updateStrategy: {type: OnDelete}}"}, want: "none"},
		{name: "a ReplicaSet has none", objects: []string{"ReplicaSet {}"}, want: "none"},
		{name: "an unknown bound", objects: []string{`Deployment {strategy: {rollingUpdate: {maxSurge: "${S}"}}}`}, want: "none",
			faults: []string{"not rolled out"}},
	})
}

func TestBudgets(t *testing.T) {
	const symbolic = `Deployment {selector: {matchLabels: {app: "${APP}"}}, template: {metadata: {labels: {app: "${APP}"}}, ` +
		`spec: {containers: [{name: a, image: a}]}}}`
	run(t, func(set *workload.Set) string {
		var all []string
		for _, b := range set.Budgets {
			all = append(all, fmt.Sprint(b.Selects))
		}
		return strings.Join(all, "; ")
	}, []row{
		{name: "by label", objects: []string{"Deployment {}", job("", ""),
			"PodDisruptionBudget {selector: {matchLabels: {job-name: web}}}"}, want: "[Job/web]"},
		{name: "an empty selector selects all", objects: []string{"Deployment {}", "StatefulSet {}",
			"PodDisruptionBudget {selector: {}}"}, want: "[Deployment/web StatefulSet/web]"},
		{name: "but none in the beta", objects: []string{"Deployment {}",
			"{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {selector: {}}}"}, want: "[]"},
		{name: "no selector selects none", objects: []string{"Deployment {}", "PodDisruptionBudget {}"}, want: "[]"},
		{name: "another namespace", objects: []string{"Deployment {}",
			"{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b, namespace: x}, spec: {selector: {}}}"}, want: "[]"},
		{name: "the same placeholder matches",
			objects: []string{symbolic, `PodDisruptionBudget {selector: {matchLabels: {app: "${APP}"}}}`}, want: "[Deployment/web]"},
		{name: "an unknown bound", objects: []string{`PodDisruptionBudget {minAvailable: "${N}"}`}, faults: []string{"left out of drains"}},
	})
}

func TestInvalidManifests(t *testing.T) {
	for _, example := range workloadtest.Examples(t) {
		t.Run(example.Name, func(t *testing.T) {
			faults := workload.Build([]*manifest.Object{example.Object}, nil, workload.Options{}).Faults
			if len(faults) != min(1, len(example.Path)) {
				t.Fatalf("got the faults %+v", faults)
			}
			for _, f := range faults {
				if f.Rule != "invalid-manifest" || !strings.HasSuffix(f.Causes[0].Path.String(), example.Path) ||
					!strings.Contains(f.Message, example.Message) {
					t.Errorf("got %s\nwant %s: %s", describeFault(f), example.Path, example.Message)
				}
			}
		})
	}
}

func BenchmarkBuild(b *testing.B) {
	var objects []*manifest.Object
	kinds := objectsOf(b,
		"container {ports: [{name: http, containerPort: 80}], env: [{name: A, value: b}], resources: {requests: {cpu: 100m, "+
			"memory: 1Gi}, limits: {memory: 1Gi}}}",
		"PodDisruptionBudget {maxUnavailable: 1, selector: {matchLabels: {app: web}}}", "Service {ports: [{port: 80, targetPort: http}]}",
		"HorizontalPodAutoscaler {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 5}")
	for i := range 2500 {
		for _, object := range kinds {
			objects = append(objects, object.With(manifest.Path{"metadata", "namespace"}, fmt.Sprint("team-", i)))
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		workload.Build(objects, nil, workload.Options{})
	}
}

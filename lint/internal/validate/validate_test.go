package validate_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/validate"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
	"github.com/speclint/speclint/render/manifest"
)

func typed(t *testing.T, object *manifest.Object) metav1.Object {
	t.Helper()
	value, _ := schema.New(object.APIVersion, object.Kind)
	for _, m := range schema.Decode(object.Node(), value) {
		if m.Kind == schema.WrongType || m.Kind == schema.UnknownField {
			t.Fatalf("%s/%s: %s %s", object.Kind, object.Name, m.Path, m.Message)
		}
	}
	return value
}

// seed returns the valid object of the given Kind/name.
func seed(t *testing.T, title string) *manifest.Object {
	t.Helper()
	for _, object := range workloadtest.ValidObjects(t) {
		if object.Kind+"/"+object.Name == title {
			return object
		}
	}
	t.Fatalf("there is no %s", title)
	return nil
}

// changed returns an object with a value, given as YAML, at a dotted path. POD stands for the spec of its pod template.
func changed(t *testing.T, object *manifest.Object, path, value string) *manifest.Object {
	t.Helper()
	keys := strings.Split(strings.Replace(path, "POD", "spec.template.spec", 1), ".")
	if value == "" {
		return object.With(keys, nil)
	}
	holder := workloadtest.Parse(t, "{apiVersion: v1, kind: Value, metadata: {name: value}, value: "+value+"}")[0]
	return object.With(keys, holder.Lookup("value"))
}

// expect checks that there is one problem whose description has want in it, or none if want is empty.
func expect(t *testing.T, problems []validate.Problem, want string) {
	t.Helper()
	var got []string
	for _, p := range problems {
		text := p.Path.String() + " " + p.Message
		if p.Warning {
			text += " (warning)"
		}
		if p.Surely {
			text += " (fix " + p.Meant + ")"
		}
		got = append(got, text+".")
	}
	if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestValidObjectsPassOnEveryLaterVersion(t *testing.T) {
	for _, object := range workloadtest.ValidObjects(t) {
		for _, version := range []validate.Version{validate.UnknownVersion, 34, 35, 36, 37} {
			expect(t, validate.Object(typed(t, object), version), "")
		}
	}
}

// Whatever single value a placeholder stands for, the object may be valid.
func TestPlaceholdersAreNeverErrors(t *testing.T) {
	target := &cluster.Cluster{Kubernetes: "1.34"}
	for _, object := range workloadtest.ValidObjects(t) {
		for path := range workloadtest.Fields(object) {
			for _, f := range workload.Build([]*manifest.Object{object.With(path, "${VALUE}")}, target, workload.Options{}).Faults {
				if f.Rule == fault.InvalidManifest && f.Severity != finding.Warning {
					t.Errorf("%s/%s with a placeholder at %s: %s", object.Kind, object.Name, path, f.Message)
				}
			}
		}
	}
}

func TestObject(t *testing.T) {
	long := strings.Repeat("a", 45)
	for _, row := range []struct {
		seed, path, value string
		version           validate.Version
		want              string
	}{
		{"Deployment/web", "metadata.name", "Web", 0, `metadata.name is "Web", but must be at most 253 lower-case`},
		{"Deployment/web", "POD.containers.0.image", "", 0, "image is missing"},
		{"Deployment/web", "POD.containers.0.imagePullPolicy", "always", 0, "did you mean Always? (fix Always)"},
		{"Deployment/web", "POD.containers.0.ports.0.protocol", "UCP", 0, "did you mean TCP?."},
		{"Deployment/web", "POD.terminationGracePeriodSeconds", "5", 0, "sleep.seconds is 10, above"},
		{"StatefulSet/db", "metadata.name", long + "-ordinals", 0, "may have at most 52"},
		{"StatefulSet/db", "spec.volumeClaimTemplates.0.metadata.name", "my.data", 0, "volumeClaimTemplates[0].metadata.name"},
		{"CronJob/report", "metadata.name", "release-name-" + long, 0, "add 11 (warning)"},
		{"CronJob/report", "spec.schedule", `"TZ=UTC"`, 28, "not a cron schedule"},
		{"CronJob/report", "spec.timeZone", "Local", 0, "tz database"},
		{"Secret/tls", "data", "{tls.crt: null, tls.key: null}", 0, ""},
		{"Secret/pull", "stringData", "{.dockerconfigjson: hunter2}", 0, "is not a JSON object, which"},
		{"Job/shards", "spec.successPolicy.rules.0.succeededIndexes", `"3,1"`, 0, "rising indexes below 5"},

		// What depends on the version.
		{"Service/db", "metadata.name", "3scale", 35, "a letter first"},
		{"Service/db", "metadata.name", "3scale", 36, ""},
		{"Service/db", "metadata.name", "3scale", 0, ""},
		{"Service/edge", "spec.loadBalancerSourceRanges.0", "10.0.0.1/8", 35, ""},
		{"Service/edge", "spec.loadBalancerSourceRanges.0", "10.0.0.1/8", 36, "bits set beyond"},
		{"Deployment/worker", "POD.containers.0.env.0.name", `"a b"`, 31, "before Kubernetes 1.32"},
		{"Deployment/worker", "POD.containers.0.env.0.name", `"a b"`, 32, ""},
		{"Deployment/worker", "POD.hostnameOverride", "Not_Checked", 34, "from Kubernetes 1.35, and the cluster runs 1.34 (warning)"},
		{"Deployment/worker", "POD.hostnameOverride", "Not_Checked", 35, "must be at most 253"},
		{"Deployment/worker", "POD.volumes", "[{name: v, image: {reference: data}}]", 34, "the cluster runs 1.34."},
		{"Deployment/worker", "POD.volumes", "[{name: v, image: {reference: data}}]", 35, ""},
		{"Deployment/worker", "POD.resources", "{}", 33, ""},
		{"StatefulSet/db", "spec.updateStrategy", "{type: Recreate}", 0, "any Kubernetes version up to 1.37 (warning)"},
		{"StatefulSet/db", "spec.updateStrategy", "{type: Recreate}", 38, ""},
		{"HorizontalPodAutoscaler/web", "spec.minReplicas", "0", 36, "from Kubernetes 1.37"},
		{"HorizontalPodAutoscaler/web", "spec.minReplicas", "0", 37, ""},
		{"HorizontalPodAutoscaler/worker", "spec.scaleTargetRef.apiVersion", "", 33, ""},
		{"HorizontalPodAutoscaler/worker", "spec.scaleTargetRef.apiVersion", "", 34, "must have a group"},
		{"VolumeAttributesClass/gold", "driverName", "disk.example", 33, "apiVersion is on by default from Kubernetes 1.34"},
	} {
		t.Run(fmt.Sprint(row.seed, " ", row.path, " on ", row.version), func(t *testing.T) {
			expect(t, validate.Object(typed(t, changed(t, seed(t, row.seed), row.path, row.value)), row.version), row.want)
		})
	}
}

func TestPrereleaseAPIs(t *testing.T) {
	expect(t, validate.API("rbac.authorization.k8s.io/v1alpha1", "Role", 34), "no cluster serves by default.")
	expect(t, validate.API("resource.k8s.io/v1beta1", "DeviceClass", 33), "does not serve by default (warning)")
	expect(t, validate.API("gateway.networking.k8s.io/v1alpha2", "TCPRoute", 34), "")
	expect(t, validate.API("batch/v1beta1", "CronJob", 24), "")
}

func TestUpdate(t *testing.T) {
	target := validate.Cluster{Version: 34, StorageClass: func(name *string) *storagev1.StorageClass {
		return map[string]*storagev1.StorageClass{"fixed": {}, "expandable": {AllowVolumeExpansion: new(true)}}[*name]
	}}
	for _, row := range []struct{ seed, path, was, is, want string }{
		{"Deployment/web", "spec.selector.matchLabels.app", "web", "shop", `app changes from "web" to "shop", but spec.selector cannot`},
		{"Deployment/web", "spec.selector.matchLabels.app", "web", `"${APP}"`, ""},
		{"Deployment/web", "spec.selector.matchExpressions", "", "[]", ""},
		{"Deployment/web", "spec.strategy", "", "{type: Recreate}", "server-side apply refuses"},
		{"StatefulSet/db", "spec.volumeClaimTemplates.0.spec.resources.requests.storage", "1Gi", "1073741824", ""},
		{"StatefulSet/db", "spec.volumeClaimTemplates.0.spec.resources.requests.storage", "1Gi", "2Gi", "--cascade=orphan"},
		{"StatefulSet/db", "spec.volumeClaimTemplates.0.spec.volumeMode", "", "Filesystem", ""},
		{"Job/migrate", "POD.containers.0.image", "app:1", "app:2", "give the Job a new name"},
		{"Job/migrate", "POD.containers.0.imagePullPolicy", "", "IfNotPresent", ""},
		{"Job/migrate", "POD.containers.0.env", "[{name: A, value: one}]", "[{name: A, value: two}]", "value changes, but"},
		{"Job/migrate", "spec.parallelism", "", "3", ""},
		{"Job/shards", "POD.nodeSelector.pool", "batch", "spot", ""},
		{"Pod/debug", "spec.containers.0.image", "app:1", "app:latest", ""},
		{"Pod/debug", "spec.activeDeadlineSeconds", "600", "700", "only a pod's images can"},
		{"Service/web", "spec.clusterIP", "", "10.96.0.9", ""},
		{"Service/web", "spec.clusterIP", "", "None", "cannot become headless"},
		{"Service/db", "spec", "{clusterIP: None}", "{type: NodePort, ports: [{port: 80}]}", "stays headless"},
		{"Service/edge", "spec.loadBalancerClass", "", "service.k8s.aws/nlb", ""},
		{"Secret/login", "stringData.password", "hunter2", "hunter3", "stringData.password changes, but"},
		{"Secret/login", "data", "", "{password: aHVudGVyMg==}", ""},
		{"PersistentVolumeClaim/data", "spec.resources.requests.storage", "2Gi", "1Gi", "cannot shrink"},
		{"PersistentVolumeClaim/data", "spec.resources.requests.storage", "2Gi", "3Gi", ""},
		{"PersistentVolumeClaim/logs", "spec.resources.requests.storage", "2Gi", "3Gi", "allowVolumeExpansion"},
		{"PersistentVolumeClaim/logs", "spec.volumeName", "", "logs", ""},
		{"StorageClass/fast", "allowVolumeExpansion", "false", "true", ""},
	} {
		t.Run(fmt.Sprint(row.seed, " ", row.path, " to ", row.is), func(t *testing.T) {
			object := seed(t, row.seed)
			was, is := typed(t, changed(t, object, row.path, row.was)), typed(t, changed(t, object, row.path, row.is))
			expect(t, validate.Update(was, is, target), row.want)
		})
	}
}

func TestFirstPodOfAStatefulSet(t *testing.T) {
	pod := validate.FirstPod(typed(t, seed(t, "StatefulSet/db")))
	got := fmt.Sprint(pod.Name, " ", pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName, " ", pod.Spec.RestartPolicy)
	if want := "db-1 data-db-1 " + string(corev1.RestartPolicyAlways); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// No object makes a check panic, and none is refused as an update of itself.
func FuzzObject(f *testing.F) {
	for _, object := range workloadtest.ValidObjects(f) {
		f.Add(object.YAML(), uint8(34))
	}
	f.Fuzz(func(t *testing.T, text string, version uint8) {
		objects, _ := manifest.Parse("app.yaml", []byte(text)) // what cannot be parsed is not validated
		for _, object := range objects {
			value, _ := schema.New(object.APIVersion, object.Kind)
			if value == nil {
				continue
			}
			schema.Decode(object.Node(), value)
			validate.Object(value, validate.Version(version))
			noClass := func(*string) *storagev1.StorageClass { return nil }
			expect(t, validate.Update(value, value, validate.Cluster{Version: validate.Version(version), StorageClass: noClass}), "")
		}
	})
}

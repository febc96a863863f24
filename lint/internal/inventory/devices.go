package inventory

import (
	"cmp"
	"slices"
	"sync"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
)

// This file reads the objects of dynamic resource allocation.

const (
	deviceAPI = "resource.k8s.io/v1"

	deviceClaimFields = "metadata.annotations.{" + resourcev1.ExtendedResourceClaimAnnotation + "," + cluster.ClaimUserAnnotation + `}
		spec.devices.{requests,constraints} status.reservedFor.{resource,name}
		status.allocation.devices.results.{request,driver,pool,device,adminAccess,shareID,consumedCapacity}`
)

// readDeviceObject passes over the versions before v1beta2, whose fields are laid out otherwise.
func readDeviceObject(o source.Object, read func(source.Object) (step, error)) (step, error) {
	version := yamlfile.String(o.Root, "apiVersion")
	if version == "" || version == deviceAPI || version == deviceAPI+"beta2" {
		return read(o)
	}
	at, name := o.Span("apiVersion"), o.ID.String()
	return func(b *builder) error {
		b.notes.Ignore(at, name, "devices are read only from "+deviceAPI+" and v1beta2")
		return nil
	}, nil
}

func readDeviceClass(o source.Object) (step, error) {
	return readDeviceObject(o, listIn(func(b *builder) *[]cluster.Located[resourcev1.DeviceClass] { return &b.DeviceClasses }))
}

func readDeviceSlice(o source.Object) (step, error) {
	spec := o.Part("spec")
	if err := spec.Requires("ResourceSlice", "driver", "pool"); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc([]string{"nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection"}, func(key string) bool {
		return !yamlfile.IsNull(yamlfile.Lookup(spec.Root, key))
	}) && yamlfile.Lookup(spec.Root, "devices") != nil {
		return nil, spec.Errorf("%s does not say which nodes have its devices; give nodeName", o.ID)
	}
	return readDeviceObject(o, listIn(func(b *builder) *[]cluster.Located[resourcev1.ResourceSlice] { return &b.DeviceSlices }))
}

func readDeviceClaim(o source.Object) (step, error) {
	return readDeviceObject(o, listIn(func(b *builder) *[]cluster.Located[resourcev1.ResourceClaim] { return &b.DeviceClaims }))
}

func readDeviceClaimTemplate(o source.Object) (step, error) {
	return readDeviceObject(o, listIn(func(b *builder) *[]cluster.Located[resourcev1.ResourceClaimTemplate] {
		return &b.DeviceClaimTemplates
	}))
}

// finishDevices completes the slices that a person wrote, and names the workload behind each claim that is in use.
func (b *builder) finishDevices() {
	if len(b.DeviceSlices) == 0 {
		return
	}
	b.DeviceCache = &sync.Map{}
	nodes, slicesOfPool := map[string]bool{}, map[[2]string]int64{}
	for _, node := range b.Nodes {
		nodes[node.Name] = true
	}
	for _, slice := range b.DeviceSlices {
		spec := slice.Value.Spec
		slicesOfPool[[2]string{spec.Driver, spec.Pool.Name}]++
		if spec.NodeName != nil && !nodes[*spec.NodeName] {
			b.notes.Ignore(slice.At, "ResourceSlice/"+slice.Value.Name, "spec.nodeName names no node of the inventory")
		}
	}
	for i := range b.DeviceSlices {
		spec := &b.DeviceSlices[i].Value.Spec
		spec.Pool.ResourceSliceCount = cmp.Or(spec.Pool.ResourceSliceCount, slicesOfPool[[2]string{spec.Driver, spec.Pool.Name}])
	}
	owners := map[[2]string]cluster.Owner{}
	for _, pod := range b.Pods {
		owners[[2]string{pod.Namespace, pod.Name}] = cmp.Or(pod.Owner, cluster.Owner{Kind: "Pod", Name: pod.Name})
	}
	for i := range b.DeviceClaims {
		claim := &b.DeviceClaims[i].Value
		for _, user := range claim.Status.ReservedFor {
			if owner, known := owners[[2]string{claim.Namespace, user.Name}]; known {
				metav1.SetMetaDataAnnotation(&claim.ObjectMeta, cluster.ClaimUserAnnotation, owner.Kind+"/"+owner.Name)
			}
		}
		claim.Status.ReservedFor = nil
	}
}

package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/format"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
)

// A kind is a kind of object that an inventory may hold.
type kind struct {
	apiVersion string
	namespaced bool
	fields     fieldMask
	read       func(source.Object) (step, error)
}

// podFields are the fields of a pod's spec that bear on where it and other pods run, or on what it costs in a quota.
const podFields = `
	SPEC.{nodeName,nodeSelector,tolerations,topologySpreadConstraints,priority,priorityClassName,runtimeClassName}
	SPEC.{hostNetwork,overhead,resources,resourceClaims,activeDeadlineSeconds}
	SPEC.affinity.nodeAffinity.{requiredDuringSchedulingIgnoredDuringExecution} SPEC.affinity.{podAffinity,podAntiAffinity}
	SPEC.containers.{name,resources} SPEC.containers.ports.{containerPort,hostPort,hostIP,protocol}
	SPEC.initContainers.{name,resources,restartPolicy} SPEC.initContainers.ports.{containerPort,hostPort,hostIP,protocol}
	SPEC.volumes.{name,persistentVolumeClaim}`

const (
	kubeletFields  = "kubelet.{maxPods,podsPerCore,kubeReserved,systemReserved,evictionHard}"
	betaClassField = "metadata.annotations.{" + corev1.BetaStorageClassAnnotation + "}"
)

var kinds = sync.OnceValue(func() map[string]kind {
	clusterWide := func(apiVersion string, read func(source.Object) (step, error), fields string) kind {
		return kind{apiVersion: apiVersion, read: read, fields: parseFieldMask("{apiVersion,kind} metadata.{name} " + fields)}
	}
	namespaced := func(apiVersion string, read func(source.Object) (step, error), fields string) kind {
		k := clusterWide(apiVersion, read, "metadata.{namespace} "+fields)
		k.namespaced = true
		return k
	}
	return map[string]kind{
		"Node": clusterWide("v1", readNode, `metadata.{labels} spec.{unschedulable} spec.taints.{key,value,effect}
			status.{capacity,allocatable} status.nodeInfo.{kubeletVersion}`),
		"Pod": namespaced("v1", readPod,
			"metadata.{labels,deletionTimestamp} metadata.ownerReferences.{kind,name,controller} status.{phase}"+
				strings.ReplaceAll(podFields, "SPEC", "spec")),
		"DaemonSet": namespaced("apps/v1", readDaemonSet,
			"spec.template.metadata.{labels}"+strings.ReplaceAll(podFields, "SPEC", "spec.template.spec")),

		"PriorityClass": clusterWide("scheduling.k8s.io/v1", listIn(func(b *builder) *[]cluster.Located[schedulingv1.PriorityClass] {
			return &b.PriorityClasses
		}),
			"{value,globalDefault,preemptionPolicy}"),
		"RuntimeClass": clusterWide("node.k8s.io/v1", listIn(func(b *builder) *[]cluster.Located[nodev1.RuntimeClass] {
			return &b.RuntimeClasses
		}),
			"{handler,overhead,scheduling}"),
		"StorageClass": clusterWide("storage.k8s.io/v1", listIn(func(b *builder) *[]cluster.Located[storagev1.StorageClass] {
			return &b.StorageClasses
		}),
			`{provisioner,volumeBindingMode,allowedTopologies,allowVolumeExpansion,reclaimPolicy} metadata.{creationTimestamp}
			parameters.{type,replication-type,skuName,skuname,storageaccounttype}
			metadata.annotations.{storageclass.kubernetes.io/is-default-class,storageclass.beta.kubernetes.io/is-default-class}`),
		"PersistentVolume": clusterWide("v1", listIn(func(b *builder) *[]cluster.Located[corev1.PersistentVolume] { return &b.Volumes }),
			`metadata.{labels} spec.{capacity,accessModes,storageClassName,volumeMode,nodeAffinity} spec.claimRef.{namespace,name}
			spec.csi.{driver} spec.nfs.{} spec.hostPath.{} `+betaClassField),
		"PersistentVolumeClaim": namespaced("v1", listIn(func(b *builder) *[]cluster.Located[corev1.PersistentVolumeClaim] {
			return &b.Claims
		}),
			"spec.{accessModes,resources,selector,storageClassName,volumeMode,volumeName} "+betaClassField),
		"Namespace": clusterWide("v1", listIn(func(b *builder) *[]cluster.Located[corev1.Namespace] { return &b.Namespaces }),
			`metadata.{labels} metadata.annotations.{scheduler.alpha.kubernetes.io/node-selector}
			metadata.annotations.{scheduler.alpha.kubernetes.io/defaultTolerations}`),
		"LimitRange": namespaced("v1", listIn(func(b *builder) *[]cluster.Located[corev1.LimitRange] { return &b.LimitRanges }),
			"{spec}"),
		"ResourceQuota": namespaced("v1", listIn(func(b *builder) *[]cluster.Located[corev1.ResourceQuota] { return &b.Quotas }), "{spec}"),

		"CSINode": clusterWide("storage.k8s.io/v1", listIn(func(b *builder) *[]cluster.Located[storagev1.CSINode] { return &b.CSINodes }),
			"spec.drivers.{name,allocatable}"),

		"DeviceClass": clusterWide(deviceAPI, readDeviceClass,
			"metadata.{creationTimestamp} spec.{selectors,extendedResourceName}"),
		"ResourceSlice":         clusterWide(deviceAPI, readDeviceSlice, "{spec}"),
		"ResourceClaim":         namespaced(deviceAPI, readDeviceClaim, deviceClaimFields),
		"ResourceClaimTemplate": namespaced(deviceAPI, readDeviceClaimTemplate, "spec.spec.devices.{requests,constraints}"),

		"NodePool": clusterWide("karpenter.sh/v1", readNodePool, `spec.{limits,weight,replicas} spec.template.metadata.{labels}
			spec.template.spec.{requirements,taints,startupTaints,nodeClassRef} spec.template.spec.`+kubeletFields),
		"EC2NodeClass": clusterWide("karpenter.k8s.aws/v1", readNodeClass,
			`spec.{amiFamily,instanceStorePolicy} spec.amiSelectorTerms.{alias}
			spec.blockDeviceMappings.{deviceName,rootVolume} spec.blockDeviceMappings.ebs.{volumeSize}
			status.subnets.{zone} spec.`+kubeletFields),
		"AKSNodeClass": clusterWide("karpenter.azure.com/v1beta1", readNodeClass, "spec.{maxPods,osDiskSizeGB}"),
		"ClusterConfig": clusterWide("eksctl.io/v1alpha5", readEksctl,
			"metadata.{region,version} {availabilityZones,vpc,nodeGroups,managedNodeGroups,fargateProfiles,autoModeConfig}"),
	}
})

// bulk returns the keys under which most of a dump's bytes lie, and under which no kind keeps anything.
func bulk() map[string]bool {
	keys := map[string]bool{}
	for key := range strings.FieldsSeq(`managedFields conditions images containerStatuses initContainerStatuses hostIPs podIPs
		args command env envFrom volumeMounts livenessProbe readinessProbe startupProbe lifecycle securityContext projected`) {
		keys[key] = true
	}
	return keys
}

// stepFor decodes an object of the given kind. If that fails, the step returns the error.
func stepFor(o source.Object, name string) step {
	next, err := readObject(o, name)
	if err != nil {
		return fail(err)
	}
	return next
}

func readObject(o source.Object, name string) (step, error) {
	version := yamlfile.String(o.Root, "apiVersion")
	k, known := kinds()[name]
	switch {
	case strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }):
		return nil, source.ErrorAt(o.Span("kind"), "kind is %q; the name of a kind has only ASCII letters and digits", name)
	case source.GroupOf(version) == "speclint", name == format.Kind && source.GroupOf(version) == "":
		return readInventory(o)
	case !known || version != "" && source.GroupOf(version) != source.GroupOf(k.apiVersion):
		return readOther(o, name, version)
	}
	o.Trimmed = k.fields.apply(o.Root)
	o.ID = source.Identity{Kind: name, Name: yamlfile.String(o.Trimmed, "metadata", "name")}
	if k.namespaced {
		o.ID.Namespace = cmp.Or(yamlfile.String(o.Trimmed, "metadata", "namespace"), corev1.NamespaceDefault)
	}
	if o.ID.Name == "" {
		return nil, source.ErrorAt(o.Span("metadata"), "the %s has no metadata.name", name)
	}
	next, err := k.read(o)
	id, at := o.ID, o.Span("metadata", "name")
	return func(b *builder) error {
		if first, err := b.isFirst(id, at); !first {
			return err
		}
		return next(b)
	}, err
}

// unknownKind passes over what `kubectl get all` also prints, but not a slip in the name of a kind that matters.
func unknownKind(o source.Object, name, version string) (step, error) {
	nearest, near := suggest.Nearest(name, slices.Collect(maps.Keys(kinds())))
	if near && nearest != name && len(name) <= len(nearest)+1 && version == kinds()[nearest].apiVersion {
		return nil, source.ErrorAt(o.Span("kind"), "unknown kind %q; did you mean %q?", name, nearest)
	}
	if nearest == name {
		name = version + " " + name
	}
	at := o.Span("kind")
	return func(b *builder) error {
		b.notes.Ignore(at, name, "an inventory has no use for objects of other kinds")
		return nil
	}, nil
}

// listIn reads a kind that goes into the cluster as it is.
func listIn[T any, P interface {
	*T
	SetNamespace(string)
}](list func(*builder) *[]cluster.Located[T]) func(source.Object) (step, error) {
	return func(o source.Object) (step, error) {
		located := cluster.Located[T]{At: o.Span("metadata", "name")}
		err := o.DecodeChecked(&located.Value)
		P(&located.Value).SetNamespace(o.ID.Namespace)
		return func(b *builder) error {
			*list(b) = append(*list(b), located)
			return nil
		}, err
	}
}

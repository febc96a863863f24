package validate

import (
	"reflect"
	"regexp"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// requiredOfSource returns the keys that a volume plugin from before CSI needs. They are the same in a pod and in a
// PersistentVolume, whose Go types differ.
func requiredOfSource(source string) []string {
	switch source {
	case "awsElasticBlockStore", "cinder", "portworxVolume":
		return []string{"volumeID"}
	case "azureDisk":
		return []string{"diskName", "diskURI"}
	case "azureFile":
		return []string{"secretName", "shareName"}
	case "cephfs":
		return []string{"monitors"}
	case "flexVolume":
		return []string{"driver"}
	case "gcePersistentDisk":
		return []string{"pdName"}
	case "gitRepo":
		return []string{"repository"}
	case "glusterfs":
		return []string{"endpoints", "path"}
	case "iscsi":
		return []string{"targetPortal", "iqn"}
	case "photonPersistentDisk":
		return []string{"pdID"}
	case "quobyte":
		return []string{"registry", "volume"}
	case "rbd":
		return []string{"monitors", "image"}
	case "scaleIO":
		return []string{"gateway", "system", "volumeName"}
	case "storageos":
		return []string{"volumeName"}
	case "vsphereVolume":
		return []string{"volumePath"}
	}
	return nil
}

// inTreeSources checks those plugins in a *corev1.VolumeSource or a *corev1.PersistentVolumeSource.
func inTreeSources(f *field, sources any) {
	value := reflect.ValueOf(sources).Elem()
	for i := range value.NumField() {
		if value.Field(i).IsNil() {
			continue
		}
		key, source := jsonKey(value.Type().Field(i)), value.Field(i).Interface()
		if keys := requiredOfSource(key); keys != nil {
			require(f.child(key), source, keys...)
		}
		inTreeValues(f.child(key), source)
	}
}

const highestDeviceNumber = 255

func inTreeValues(f *field, source any) {
	switch s := source.(type) {
	case *corev1.AWSElasticBlockStoreVolumeSource:
		between(f.child("partition"), &s.Partition, 0, highestDeviceNumber)
	case *corev1.GCEPersistentDiskVolumeSource:
		between(f.child("partition"), &s.Partition, 0, highestDeviceNumber)
	case *corev1.ISCSIVolumeSource:
		iscsi(f, s.IQN, s.InitiatorName, s.Lun, (s.DiscoveryCHAPAuth || s.SessionCHAPAuth) && s.SecretRef == nil)
	case *corev1.ISCSIPersistentVolumeSource:
		iscsi(f, s.IQN, s.InitiatorName, s.Lun, (s.DiscoveryCHAPAuth || s.SessionCHAPAuth) && s.SecretRef == nil)
	case *corev1.FCVolumeSource:
		exactlyOne(f, s, "targetWWNs", "wwids")
		if len(s.TargetWWNs) > 0 {
			require(f, s, "lun")
			between(f.child("lun"), s.Lun, 0, highestDeviceNumber)
		}
	case *corev1.FlockerVolumeSource:
		exactlyOne(f, s, "datasetName", "datasetUUID")
	case *corev1.AzureFilePersistentVolumeSource:
		ifSet(f, "secretNamespace", s.SecretNamespace, func(at *field, namespace *string) { present(at, *namespace) })
	case *corev1.AzureDiskVolumeSource:
		azureDisk(f, s)
	}
}

var iscsiName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(iqn\.\d{4}-\d\d\.[[:alnum:].-]+:[^\s,;*&$|]+|eui.[[:alnum:]]{16}|naa.[[:alnum:]]{32})$`)
})

func iscsi(f *field, target string, initiator *string, lun int32, lacksSecret bool) {
	name := func(at *field, value *string) {
		if known(*value) && !iscsiName().MatchString(*value) {
			at.refuse("is %q, but must be an iSCSI name, such as iqn.2001-04.com.example:disk", *value)
		}
	}
	if target != "" {
		name(f.child("iqn"), &target)
	}
	ifSet(f, "initiatorName", initiator, name)
	between(f.child("lun"), &lun, 0, highestDeviceNumber)
	if lacksSecret {
		f.child("secretRef").refuse("is missing, but CHAP needs it")
	}
}

func azureDisk(f *field, disk *corev1.AzureDiskVolumeSource) {
	enumIfSet(f, "cachingMode", disk.CachingMode)
	enumIfSet(f, "kind", disk.Kind)
	kind, prefix := ptr.Deref(disk.Kind, corev1.AzureSharedBlobDisk), "https://"
	if kind == corev1.AzureManagedDisk {
		prefix = "/subscriptions/"
	}
	if known(kind) && surelyNot(disk.DataDiskURI, "") && !strings.HasPrefix(disk.DataDiskURI, prefix) {
		f.child("diskURI").refuse("is %q, but must start with %s for kind: %s", disk.DataDiskURI, prefix, kind)
	}
}

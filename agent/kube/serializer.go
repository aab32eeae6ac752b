package kube

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

func newSerializer(scheme *runtime.Scheme) runtime.NegotiatedSerializer {
	return serializer.NewCodecFactory(scheme).WithoutConversion()
}

// plainJSON decodes objects with encoding/json, which also encodes them. Kubernetes' own decoder parses each object
// twice, and keeps a second description of every Go type in memory.
type plainJSON struct {
	runtime.NegotiatedSerializer
	scheme *runtime.Scheme
}

func newPlainJSON(scheme *runtime.Scheme) runtime.NegotiatedSerializer {
	return plainJSON{newSerializer(scheme), scheme}
}

func (p plainJSON) DecoderToVersion(runtime.Decoder, runtime.GroupVersioner) runtime.Decoder {
	return runtime.WithoutVersionDecoder{Decoder: p}
}

// Decode is given no object to fill for a watch event or an error, and then goes by the kind that the data names.
func (p plainJSON) Decode(data []byte, _ *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	if into == nil {
		var named metav1.TypeMeta
		err := json.Unmarshal(data, &named)
		if err == nil {
			into, err = p.scheme.New(named.GroupVersionKind())
		}
		if err != nil {
			return nil, nil, err
		}
	}
	err := json.Unmarshal(data, into)
	return into, new(into.GetObjectKind().GroupVersionKind()), err
}

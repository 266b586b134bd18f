#include "engine/objects/readers.h"

namespace rota {

void read_device_source(const JsonField& /*object*/, Source /*source*/, DeviceClassObject& /*device_class*/) {}
void read_device_source(const JsonField& /*object*/, Source /*source*/, ResourceSliceObject& /*slice*/) {}
void read_device_source(const JsonField& /*object*/, Source /*source*/, ResourceClaimObject& /*claim*/) {}
void read_device_source(const JsonField& /*object*/, Source /*source*/, DeviceTaintRuleObject& /*rule*/) {}

}  // namespace rota

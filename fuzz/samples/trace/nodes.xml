<nodes><node><rack>/r1</rack><availMemoryMB>2048</availMemoryMB><availableVirtualCores>2</availableVirtualCores></node></nodes>

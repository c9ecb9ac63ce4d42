<?xml version="1.0"?>
<hosts>
  <host><name>n1</name></host>
  <host><name>n2,n3</name><timeout>120</timeout></host>
  <host><name>n4</name><timeout>-1</timeout></host>
</hosts>

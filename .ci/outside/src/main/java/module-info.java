module com.shop {
  requires dev.statmem;
  requires dev.statmem.export;
}

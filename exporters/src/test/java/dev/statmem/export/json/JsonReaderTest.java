package dev.statmem.export.json;

import static dev.statmem.export.ShopProfiles.shop;
import static dev.statmem.export.ShopProfiles.written;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.statmem.Profile;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonReaderTest {
  private static String json;

  @BeforeAll
  static void writeShop() throws IOException {
    json = written(shop(), Format.JSON);
  }

  @Test
  void bomLineEndsKeyOrderAndUnknownKeysChangeNothing() throws IOException {
    ObjectMapper mapper =
        new ObjectMapper()
            .enable(
                SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS, SerializationFeature.INDENT_OUTPUT);
    String sorted =
        new String(mapper.writeValueAsBytes(mapper.readValue(json, Object.class)), UTF_8);
    assertEquals(shop(), read("\ufeff" + sorted.replace("\n", "\r\n")));
    assertEquals(shop(), read(json.replace("{", "{\"later\":[{\"sites\":null}],")));
    assertEquals(shop(), read(json.getBytes(UTF_16)));
  }

  @Test
  void everyCutIsCalledTruncated() {
    byte[] bytes = json.strip().getBytes(UTF_8);
    for (int length = 1; length < bytes.length; length += 11) {
      assertRefused(Arrays.copyOf(bytes, length), "truncated");
    }
  }

  @Test
  void newerVersionIsTheCauseWhereverItsKeyStands() {
    assertRefused(json.replace("\"version\":1", "\"version\":2"), "version 2, which is newer");
    assertRefused(
        "{\"sites\":[{\"a\":[1]},2],\"frames\":{},\"version\":7,\"format\":\"statmem-profile\"}",
        "version 7");
  }

  @ParameterizedTest
  @CsvSource({"a.pb.gz,pprof", "a.txt,not a JSON object", "a.collapsed,not a JSON object"})
  void otherExportsAreNamed(String name, String cause, @TempDir Path folder) throws IOException {
    Path file = folder.resolve(name);
    Profiles.write(shop(), file);
    String message = assertThrows(IOException.class, () -> Profiles.read(file)).getMessage();
    assertTrue(message.contains(file.toString()) && message.contains(cause), message);
  }

  @Test
  void otherHtmlIsNamed(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("a.json"), "<!doctype html><p>Not found");
    String message = assertThrows(IOException.class, () -> Profiles.read(file)).getMessage();
    assertTrue(message.contains("not a whole report page"), message);
  }

  @Test
  void otherJsonIsNamed() {
    assertRefused("", "empty");
    assertRefused("[]", "not a JSON object");
    assertRefused("{\"name\":\"x\",\"version\":\"1.0\",\"sites\":3}", "not a Statmem profile");
    assertRefused(json + json, "after the profile's end");
    assertRefused("{\"a\":" + "[".repeat(100_000), "64 levels of nesting");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "stack":0            | "stack":99            | sites[0] refers to stacks[99]
          "stacks":[[0         | "stacks":[[77         | stacks[0] refers to frames[77]
          "type":"byte[]"      | "type":5              | sites[0].type must be a string, but is 5
          "id":1,"stack"       | "id":0,"stack"        | two sites have the id 0
          "allocated":[30,     | "allocated":[-30,     | must be 0 or more, but is -30
          [0,200000,1,         | [0,200000,0,          | liveSamples[0][2] must be a chance
          [1,200000,1,         | [0,200000,1,          | must be above the id before it
          "regions":["checkout"| "regions":[""         | must be a name that is not empty
          "engine":"JVMTI"     | "engine":"steam"      | health.engine must be one of
          "biasAllowance":0.03 | "biasAllowance":1e999 | must be a number no larger than
          "spans":[[0,0,5      | "spans":[[0,0,6       | history.spans
          "frames":            | "framez":             | frames must be an array, but is missing
          "derived":false      | "id":"again"          | Duplicate field 'id'
          "derived":false      | "derived":fals        | not well-formed JSON at line 1
          """)
  void badContentIsNamed(String good, String bad, String cause) {
    assertNotEquals(json, json.replace(good, bad));
    assertRefused(json.replace(good, bad), cause);
  }

  @Test
  void anyWrongNumberIsRefusedOrGivesAProfileThatExports() throws IOException {
    List<MatchResult> numbers =
        Pattern.compile("(?<=[:,\\[])-?[0-9][0-9.E-]*").matcher(json).results().toList();
    List<String> wrong =
        List.of("0", "-1", "0.5", "1e-320", "1e49", "2147483647", "9223372036854775807", "null");
    Random random = new Random(3);
    int accepted = 0;
    for (int trial = 0; trial < 400; trial++) {
      MatchResult number = numbers.get(random.nextInt(numbers.size()));
      String value = wrong.get(random.nextInt(wrong.size()));
      Profile profile;
      try {
        profile = read(json.substring(0, number.start()) + value + json.substring(number.end()));
      } catch (IOException refused) {
        continue;
      }
      accepted++;
      for (Format format : List.of(Format.TEXT, Format.PPROF, Format.JSON)) {
        Profiles.write(profile, format, OutputStream.nullOutputStream());
      }
    }
    assertTrue(accepted > 0 && accepted < 400, accepted + " were accepted");
  }

  private static void assertRefused(String content, String cause) {
    assertRefused(content.getBytes(UTF_8), cause);
  }

  private static void assertRefused(byte[] content, String cause) {
    String message = assertThrows(IOException.class, () -> read(content)).getMessage();
    assertTrue(message.contains(cause), message);
  }

  private static Profile read(String content) throws IOException {
    return read(content.getBytes(UTF_8));
  }

  private static Profile read(byte[] content) throws IOException {
    return JsonReader.read(new ByteArrayInputStream(content));
  }
}
